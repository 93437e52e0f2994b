// The device's two threads, each started when it is first needed, and never stopped.
//
// One runs host functions, so that they may wait for the thread that enqueued them. The other carries on with
// work that a call has left, where the host may be waiting for it without calling again: by reading memory
// that it shares with the device, or for a host function's signal.
#include "sim/device/device.h"

#include "support/clock.h"
#include "support/thread.h"

// Most host functions return at once. Waiting for them keeps the order of all other work the same.
static const double HOST_FUNCTION_SECONDS = 0.02;
// How long a host that might be waiting must have made no call, before work that was put off is started.
static const double SILENCE_SECONDS = 1;
static const double SECONDS_BETWEEN_LOOKS = 0.02, LONG_SLEEP_SECONDS = 60;

static void start_thread(Device *device, OwnThread *thread, void *(*run)(void *device)) {
    if (!thread->has_started) thread->has_started = thread_start(&thread->id, run, device);
    lock_notify(device->lock);
}

// Host functions

bool is_host_function_thread(const Device *device) {
    return device->host_thread.has_started && pthread_equal(device->host_thread.id, pthread_self());
}

static void end_host_function(Device *device) {
    device->host_function->end = device->now;
    device->host_function = NULL;
    lock_notify(device->lock);
}

static void *run_host_functions(void *argument) {
    Device *device = argument;
    Lock *lock = device->lock;
    for (lock_acquire(lock);; end_host_function(device)) {
        while (!device->host_function) lock_wait(lock, LONG_SLEEP_SECONDS);
        StreamWork work = device->host_function->work;
        lock_release(lock);
        work.perform(work.context);
        lock_acquire(lock);
    }
    return NULL;
}

void start_host_function(Device *device, QueuedWork *work) {
    work->end = NEVER;
    device->host_function = work;
    start_thread(device, &device->host_thread, run_host_functions);
    if (!device->host_thread.has_started) abort(); // as for memory: the host cannot spare a thread
}

void await_host_function(Device *device) {
    const QueuedWork *awaited = device->host_function;
    for (double until = seconds_now() + HOST_FUNCTION_SECONDS, now;
         device->host_function == awaited && (now = seconds_now()) < until;)
        lock_wait(device->lock, until - now);
}

// Carrying on

static bool host_can_see_work(const Device *device) {
    const uint64_t *used = device->options.memory->used;
    return device->queued_host_functions || used[MEMORY_MANAGED] || used[MEMORY_HOST] ||
           used[MEMORY_REGISTERED];
}

static bool must_carry_on(Device *device) {
    double now = seconds_now();
    if (device->waiters || device->is_draining) return false; // those run the device themselves
    if (device_has_kernel(device) && is_called_off(&device->options.supervisor, now)) return true;
    // Kernels that are stuck on device memory need more work from the host, and would only add to their
    // counts.
    if (device->activity.is_stuck && !device->activity.polls_host && is_left_to_kernels(device)) return false;
    device->carries_on |= now - device->last_call > SILENCE_SECONDS && host_can_see_work(device);
    return device->carries_on;
}

static void *carry_on(void *argument) {
    Device *device = argument;
    lock_acquire(device->lock);
    for (;;) {
        if (device->unfinished && must_carry_on(device)) {
            device_step(device, NULL);
            device->carries_on &= device->unfinished > 0;
            device_rest(device);
        } else {
            lock_wait(device->lock, device->unfinished ? SECONDS_BETWEEN_LOOKS : LONG_SLEEP_SECONDS);
        }
    }
    return NULL;
}

void leave_work(Device *device) {
    device->carries_on &= device->unfinished > 0;
    if (!device->unfinished || !is_shared(device)) return;
    device->last_call = seconds_now();
    start_thread(device, &device->device_thread, carry_on);
}

bool has_free_host_thread(const Device *device) {
    unsigned known = device->device_thread.has_started + device->host_thread.has_started;
    for (const Waiter *waiter = device->waiters; waiter; waiter = waiter->next)
        known += !device_has_reached(device, &waiter->goal);
    return thread_count() > known;
}
