/* A file of CUPTI's activity records, as capture-cupti.c writes it and fake-cupti.c replays it: a sequence of
 * WplCaptured, each followed by its record's bytes and by a text, both padded to a multiple of 8. */
#pragma once

#include <cupti.h>

typedef enum {
  WPL_CAPTURED_RECORD,    /* the text is what the record's `name` pointed to */
  WPL_CAPTURED_CALL_NAME, /* the record is a CUpti_CallbackDomain and a CUpti_CallbackId */
} WplCapturedType;

typedef struct {
  uint32_t type, record_size, text_size, unused;
} WplCaptured;

#define WPL_PADDED(size) (((size) + 7) & ~(size_t)7)

/* The one pointer that the probe follows in a record, or NULL. */
static inline const char **wpl_name_in(void *record) {
  switch (((CUpti_Activity *)record)->kind) {
  case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
    return (const char **)((char *)record + offsetof(CUpti_ActivityKernel9, name));
  case CUPTI_ACTIVITY_KIND_DEVICE:
    return (const char **)((char *)record + offsetof(CUpti_ActivityDevice4, name));
  default: return NULL;
  }
}
