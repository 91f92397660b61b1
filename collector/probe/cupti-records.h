/* Gives CUPTI its activity buffers, and turns what it returns into the spool's records. */
#pragma once

#include "probe/cupti-library.h"

void CUPTIAPI wpl_buffer_requested(uint8_t **buffer, size_t *size, size_t *max_records);
void CUPTIAPI wpl_buffer_completed(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                                   size_t used);

/* Buffers that CUPTI has not handed back. */
int wpl_buffers_outstanding(void);
/* How many device records have come so far. */
int wpl_device_records_seen(void);
/* Tells a new spool what CUPTI said only once. */
void wpl_records_start_spool(void);

void wpl_write_overhead(WplSpoolOverheadKind kind, uint32_t tid, int64_t start, int64_t end);
