#include "probe/stacks/native.h"

#include "probe/checked-read.h"
#include "probe/probe.h"
#include "probe/stacks/cache.h"
#include "spool/module-build.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <sys/auxv.h>

#define MOST_LASTING 8
#define WORD ((intptr_t)sizeof(uintptr_t))
#define IN_XLA (UINT64_C(1) << 32) /* beside an id in a cache */

#ifdef __aarch64__
#define ADDRESS_BITS ((UINT64_C(1) << 48) - 1) /* the others may sign a return address */
#else
#define ADDRESS_BITS UINT64_MAX
#endif

/* Their keys hold the module's identity, since another module may be loaded where a closed one was. */
static WplCacheBucket layouts[1 << 12], stacks[1 << 14], module_names[1 << 8];

typedef struct {
  uintptr_t start, size;
  const void *frame_index;
  const char *name;
  uintptr_t shift; /* from the addresses that it was linked for */
  uint64_t identity;
} Module;

static Module lasting[MOST_LASTING];
static int n_lasting;

typedef struct {
  uintptr_t address, stack_pointer, frame_pointer;
  uintptr_t readable_start, readable_size;
  bool is_on_own_stack;
} Cursor;

#if __GLIBC_PREREQ(2, 35)
/* _dl_find_object takes no lock. */
static bool locate(uintptr_t address, Module *module) {
  struct dl_find_object found;
  if (_dl_find_object((void *)address, &found) != 0)
    return false;
  *module =
      (Module){(uintptr_t)found.dlfo_map_start, (char *)found.dlfo_map_end - (char *)found.dlfo_map_start,
               found.dlfo_eh_frame, found.dlfo_link_map->l_name, found.dlfo_link_map->l_addr};
  return true;
}
#else
typedef struct {
  uintptr_t address;
  Module *module;
} Search;

static int match_object(struct dl_phdr_info *object, size_t size, void *data) {
  const Search *search = data;
  uintptr_t start = UINTPTR_MAX, end = 0, frame_index = 0;
  for (int i = 0; i < object->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
    uintptr_t at = object->dlpi_addr + segment->p_vaddr;
    if (segment->p_type == PT_GNU_EH_FRAME)
      frame_index = at;
    if (segment->p_type == PT_LOAD) {
      start = at < start ? at - at % WPL_SMALLEST_PAGE : start;
      end = at + segment->p_memsz;
    }
  }
  if (search->address < start || search->address >= end)
    return 0;
  *search->module =
      (Module){start, end - start, (const void *)frame_index, object->dlpi_name, object->dlpi_addr};
  return 1;
}

/* This takes the lock that a C++ exception takes with such a glibc. */
static bool locate(uintptr_t address, Module *module) {
  return dl_iterate_phdr(match_object, &(Search){address, module}) != 0;
}
#endif

/* A module with a frame on this stack cannot be closed meanwhile. */
static bool find_module(uintptr_t address, Module *module) {
  if (!locate(address, module))
    return false;
  uint64_t build = *module->name != '\0' ? wpl_module_build_id((const uint8_t *)module->start) : 1;
  if (build == 0)
    build = wpl_probe_hash(module->name, strlen(module->name)) + module->start + module->size;
  module->identity = wpl_mix_pair(build, (uintptr_t)module->frame_index);
  return true;
}

void wpl_native_note_lasting(const void *address) {
  if (n_lasting < MOST_LASTING && find_module((uintptr_t)address, &lasting[n_lasting]))
    n_lasting++;
}

static inline bool holds(const Module *module, uintptr_t address) {
  return address - module->start < module->size;
}

static inline bool enter_module(uintptr_t address, Module *module) {
  if (holds(module, address))
    return true;
  for (int i = 0; i < n_lasting; i++) {
    if (holds(&lasting[i], address)) {
      *module = lasting[i];
      return true;
    }
  }
  return find_module(address, module);
}

/* The size of a coroutine's stack is unknown, so each of its pages is tried first. */
__attribute__((noinline)) static bool find_readable(Cursor *cursor, uintptr_t address) {
  uint8_t byte;
  if (cursor->is_on_own_stack || !wpl_checked_read(address, &byte, 1))
    return false;
  cursor->readable_start = address - address % WPL_SMALLEST_PAGE;
  cursor->readable_size = WPL_SMALLEST_PAGE;
  return true;
}

/* 0 where there is no stack. */
__attribute__((no_sanitize("address"))) static inline uintptr_t read_stack(Cursor *cursor,
                                                                           uintptr_t address) {
  bool is_readable =
      address != 0 && address % WORD == 0 &&
      (address - cursor->readable_start < cursor->readable_size || find_readable(cursor, address));
  return is_readable ? *(const uintptr_t *)address : 0;
}

static inline bool step_out(Cursor *cursor, WplFrameLayout layout) {
  uintptr_t caller = layout.base == WPL_BASE_STACK_POINTER ? cursor->stack_pointer : cursor->frame_pointer;
  caller += layout.caller_offset * WORD;
  if (layout.base == WPL_BASE_STORED) {
    caller = read_stack(cursor, caller);
    cursor->frame_pointer = read_stack(cursor, cursor->frame_pointer);
  }
  if (layout.base == WPL_BASE_NONE || caller <= cursor->stack_pointer)
    return false;
  if (layout.frame_pointer_offset != 0)
    cursor->frame_pointer = read_stack(cursor, caller + layout.frame_pointer_offset * WORD);
  cursor->address = read_stack(cursor, caller + layout.return_offset * WORD) & ADDRESS_BITS;
  cursor->stack_pointer = caller;
  return cursor->address != 0;
}

static WplFrameLayout layout_at(const Module *module, uintptr_t address, uint64_t key) {
  WplFrameLayout layout = {.bits = WPL_CACHE_GET(layouts, key)};
  if (layout.bits == 0) {
    layout = wpl_frame_layout(module->frame_index, address);
    WPL_CACHE_PUT(layouts, key, layout.bits);
  }
  return layout;
}

static void find_own_stack(WplNativeWalker *walker) {
  pthread_attr_t attributes;
  void *start = NULL;
  size_t size = 1;
  if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
    pthread_attr_getstack(&attributes, &start, &size);
    pthread_attr_destroy(&attributes);
  }
  walker->stack_start = (uintptr_t)start;
  walker->stack_end = (uintptr_t)start + size;
}

static uint64_t name_module(const Module *module) {
  uint64_t name = WPL_CACHE_GET(module_names, module->identity);
  if (name == 0) {
    char *real = realpath(module->name, NULL);
    const char *path = real != NULL ? real : module->name;
    bool is_xla = strstr(path, "/jaxlib/") != NULL || strstr(path, "/jax_plugins/") != NULL;
    name = wpl_probe_define_text(path) | (is_xla ? IN_XLA : 0);
    free(real);
    WPL_CACHE_PUT(module_names, module->identity, name);
  }
  return name;
}

/* Of a program with gaps between its segments, `start` is only that of one segment. */
static uint32_t build_of(const Module *module) {
  uintptr_t head = *module->name != '\0' ? module->start : getauxval(AT_PHDR);
  return wpl_module_build((const uint8_t *)(head - head % WPL_SMALLEST_PAGE));
}

__attribute__((noinline)) static uint64_t define_stack(const WplWalkedFrame *frames, int count) {
  Module module = {0};
  uint32_t id = 0;
  uint64_t flags = 0;
  while (count-- > 0 && enter_module(frames[count].address - 1, &module)) {
    uint64_t name = name_module(&module);
    WplSpoolFrame frame = {frames[count].address - module.shift, id, (uint32_t)name,
                           .build = build_of(&module)};
    flags |= name & IN_XLA;
    id = wpl_probe_define(&frame, sizeof frame);
    if (id == 0)
      return 0;
  }
  return id | flags;
}

__attribute__((noinline)) WplNativeStack wpl_native_stack(WplNativeWalker *walker, uintptr_t boundary) {
  Cursor cursor = {(uintptr_t)__builtin_return_address(0) & ADDRESS_BITS, (uintptr_t)__builtin_dwarf_cfa(),
                   *(const uintptr_t *)__builtin_frame_address(0)};
  if (walker->stack_end == 0)
    find_own_stack(walker);
  cursor.is_on_own_stack =
      cursor.stack_pointer >= walker->stack_start && cursor.stack_pointer < walker->stack_end;
  if (cursor.is_on_own_stack) {
    cursor.readable_start = cursor.stack_pointer;
    cursor.readable_size = walker->stack_end - cursor.stack_pointer;
  }

  Module module = {0};
  uint64_t hash = 0;
  int count = 0;
  /* A return address may already belong to the next function. */
  while (count < WPL_MAX_NATIVE_FRAMES && enter_module(cursor.address - 1, &module) &&
         !holds(&module, boundary)) {
    uint64_t key = wpl_mix(module.identity, cursor.address);
    hash = wpl_mix(hash, key);
    WplWalkedFrame *frame = &walker->frames[count++];
    if (frame->key != key)
      *frame = (WplWalkedFrame){key, cursor.address, layout_at(&module, cursor.address - 1, key)};
    if (!step_out(&cursor, frame->layout))
      break;
  }

  uint64_t stack = WPL_CACHE_GET(stacks, hash);
  if (stack == 0) {
    stack = define_stack(walker->frames, count);
    WPL_CACHE_PUT(stacks, hash, stack);
  }
  return (WplNativeStack){(uint32_t)stack, (stack & IN_XLA) != 0};
}
