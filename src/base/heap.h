#pragma once

#include <stddef.h>

/* Defines a binary heap over a plain array, with the comparison inlined. `size` is the heap's size before a
 * push. To pop, replace the first by the last and pass the smaller size. */
#define WPL_DEFINE_HEAP(name, Type, comes_before)                                                            \
  static inline void name##_push(Type heap[], size_t size, Type added) {                                     \
    for (; size > 0 && comes_before(added, heap[(size - 1) / 2]); size = (size - 1) / 2)                     \
      heap[size] = heap[(size - 1) / 2];                                                                     \
    heap[size] = added;                                                                                      \
  }                                                                                                          \
  static inline void name##_replace_first(Type heap[], size_t size, Type added) {                            \
    size_t place = 0;                                                                                        \
    for (size_t child = 1; child < size; place = child, child = 2 * child + 1) {                             \
      child += child + 1 < size && comes_before(heap[child + 1], heap[child]);                               \
      if (!comes_before(heap[child], added))                                                                 \
        break;                                                                                               \
      heap[place] = heap[child];                                                                             \
    }                                                                                                        \
    heap[place] = added;                                                                                     \
  }
