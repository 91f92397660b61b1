/* Reads memory of this process that may be unmapped at any moment. The kernel copies it, so a bad address is
 * a failed read and not a fault. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define WPL_SMALLEST_PAGE 4096

/* Three system calls, or six under a filter of system calls, as in most containers. */
bool wpl_checked_read(uint64_t address, void *into, size_t size);

/* Keeps the pages that it read last, since neighbouring reads are the rule. */
typedef struct {
  uint64_t start, size;
  uint8_t bytes[2 * WPL_SMALLEST_PAGE];
} WplPageReader;

/* Makes the next read a fresh one. */
static inline void wpl_page_reader_forget(WplPageReader *reader) {
  reader->size = 0;
}

/* `context` is a WplPageReader, and `size` at most WPL_SMALLEST_PAGE. */
bool wpl_page_reader_read(void *context, uint64_t address, void *into, size_t size);
