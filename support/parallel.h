// Independent pieces of work on several threads.
#pragma once

#include <stddef.h>

unsigned usable_cores(void);
// Calls `work` once for each index below `count`, and returns when all have ended. 0 threads means all cores.
void run_in_parallel(size_t count, unsigned threads, void (*work)(void *context, size_t index),
                     void *context);
