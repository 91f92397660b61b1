/* Labels that every producer must make alike, and the words for their parts. */
#pragma once

#include "session/tables.h"

/* The label of a runtime or driver call, with its kind and flags told from its name. Suffixes such as _v7000,
 * _v2 and _ptsz are dropped from the name. */
WplLabel wpl_label_of_call(const char *name);

/* The label of a copy, named "Memcpy HtoD" and so on. */
WplLabel wpl_label_of_copy(WplCopyDirection direction, WplMemoryKind from, WplMemoryKind to, uint32_t flags);
WplLabel wpl_label_of_memset(WplMemoryKind memory, uint32_t flags);

/* From the numbers of CUPTI's enums. */
WplCopyDirection wpl_copy_direction_from_cupti(int64_t copy_kind);
WplMemoryKind wpl_memory_kind_from_cupti(int64_t memory_kind);

const char *wpl_copy_direction_key(WplCopyDirection direction);   /* "HtoD" */
const char *wpl_copy_direction_title(WplCopyDirection direction); /* translated: "Host to device" */
const char *wpl_memory_kind_key(WplMemoryKind kind);              /* "Pageable" */
const char *wpl_memory_kind_title(WplMemoryKind kind);            /* translated */
