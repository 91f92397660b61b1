/* What the probe's own callbacks ask of the tracing session. */
#pragma once

/* Managed memory's migrations. Setting this up costs time, so it waits for the first such allocation. */
void wpl_gpu_trace_migrations(void);
/* Catches _exit, and other CUPTI clients, in objects that were loaded since the last call. */
void wpl_gpu_watch_new_objects(void);
