#include "support/parallel.h"

#include "support/alloc.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

unsigned usable_cores(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (unsigned)CPU_COUNT(&cores) : 1;
}

typedef struct {
    atomic_size_t next;
    size_t count;
    void (*work)(void *context, size_t index);
    void *context;
} Pool;

static void *drain(void *argument) {
    Pool *pool = argument;
    for (size_t index; (index = atomic_fetch_add(&pool->next, 1)) < pool->count;)
        pool->work(pool->context, index);
    return NULL;
}

void run_in_parallel(size_t count, unsigned threads, void (*work)(void *context, size_t index),
                     void *context) {
    Pool pool = {0, count, work, context};
    size_t wanted = MIN(threads ? threads : usable_cores(), count), started = 0;
    pthread_t *helpers = allocate(wanted, sizeof *helpers);
    while (started + 1 < wanted && pthread_create(&helpers[started], NULL, drain, &pool) == 0) started++;
    drain(&pool);
    while (started) pthread_join(helpers[--started], NULL);
    free(helpers);
}
