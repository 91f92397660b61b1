/* What the tracing session and its own callbacks ask of each other. */
#pragma once

/* From now until cuInit is done, this thread is starting the driver. */
void wpl_time_driver_start(void);

/* Managed memory's migrations. Setting this up costs time, so it waits for the first such allocation. */
void wpl_gpu_trace_migrations(void);
/* Copies between devices. With these on, CUPTI 13.0 gives a copy within a device the end time of a graph
 * launch that follows it, so they wait until the program can make one. */
void wpl_gpu_trace_peer_copies(void);
/* Catches _exit, and other CUPTI clients, in objects that were loaded since the last call. */
void wpl_gpu_watch_new_objects(void);
