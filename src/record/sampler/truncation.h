#pragma once

/* Modules are read through mappings, and `cp` over one of them cuts its file short. From now on, what is gone
 * reads as zeros and no longer kills this process, on any thread that does not block SIGBUS. */
void wpl_survive_truncated_files(void);
