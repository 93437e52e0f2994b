#include "support/lock.h"

#include <time.h>

static void take_turn(Lock *lock) {
    for (uint64_t ticket = lock->next_ticket++; lock->turn != ticket;)
        pthread_cond_wait(&lock->turn_changed, &lock->mutex);
}

static void end_turn(Lock *lock) {
    lock->turn++;
    pthread_cond_broadcast(&lock->turn_changed);
}

void lock_acquire(Lock *lock) {
    pthread_mutex_lock(&lock->mutex);
    take_turn(lock);
    pthread_mutex_unlock(&lock->mutex);
}

void lock_release(Lock *lock) {
    pthread_mutex_lock(&lock->mutex);
    end_turn(lock);
    pthread_mutex_unlock(&lock->mutex);
}

void lock_yield(Lock *lock) {
    lock_release(lock);
    lock_acquire(lock);
}

void lock_wait(Lock *lock, double seconds) {
    const long billion = 1000000000;
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    long nanoseconds = until.tv_nsec + (long)(seconds * (double)billion);
    until = (struct timespec){until.tv_sec + nanoseconds / billion, nanoseconds % billion};
    pthread_mutex_lock(&lock->mutex);
    end_turn(lock);
    pthread_cond_clockwait(&lock->notified, &lock->mutex, CLOCK_MONOTONIC, &until);
    take_turn(lock);
    pthread_mutex_unlock(&lock->mutex);
}

void lock_notify(Lock *lock) { pthread_cond_broadcast(&lock->notified); }
