// A ticket lock: threads get it in the order in which they asked. With a plain mutex, a thread that lets go
// and asks again at once would keep the others out for ever.
#pragma once

#include <pthread.h>
#include <stdint.h>

typedef struct {
    pthread_mutex_t mutex;
    pthread_cond_t turn_changed, notified;
    uint64_t next_ticket, turn;
} Lock;

#define LOCK_INITIALIZER \
    { PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER, 0, 0 }

// It is not recursive.
void lock_acquire(Lock *lock);
void lock_release(Lock *lock);

// The rest are for the thread that holds it.
// Lets whoever is waiting for the lock go first.
void lock_yield(Lock *lock);
// Gives the lock up until lock_notify, or for so long at most, and takes it again.
void lock_wait(Lock *lock, double seconds);
void lock_notify(Lock *lock);
