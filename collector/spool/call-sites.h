/* The records of --call-sites. */
#pragma once

#include "spool/records.h"

#define WPL_MAX_STACK_FRAMES 64

/* A WplSpoolMoment at which its thread enters a CUDA call. id: an array of WplSpoolFrame, innermost first. */
#define WPL_RECORD_CALL_STACK (WPL_FAMILY_CALL_SITES + WPL_FAMILY_NOTES)

typedef struct {
  uint64_t address; /* to return to, as its module was linked */
  uint64_t module;  /* its path; the empty text for the program itself; 0 if the address is in none */
} WplSpoolFrame;
