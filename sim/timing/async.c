// Times the engine's queue of asynchronous operations. One holds up no warp as it is issued; a wait holds its
// warp until just those that it completes have arrived, so a pipeline's later stages stay in flight.
#include "sim/timing/state.h"

void note_async(void *self, const AsyncEvent *event) {
    TimedLaunch *timed_launch = self;
    TimedWarp *warp = timed_launch->running;
    if (!warp->async) warp->async = arena_allocate(&timed_launch->arena, 1, sizeof *warp->async);
    AsyncTimes *async = warp->async;
    if (!event->completed_by) {
        if (!event->operation->serial) *async = (AsyncTimes){0}; // the place has a new warp
        warp->requests[event->operation->op->site - timed_launch->first_site].is_async = async->has_issued =
            true;
        return;
    }
    // A wait is told once for each operation that it completes. Beyond the list's room, waits are merged.
    uint32_t statement = event->completed_by->instruction->statement,
             listed = async->end_wait - async->first_wait;
    bool is_same = listed && !async->has_issued &&
                   async->waits[(async->end_wait - 1) % MOST_ASYNC_WAITS].statement == statement;
    if (!is_same && listed < MOST_ASYNC_WAITS)
        async->waits[async->end_wait++ % MOST_ASYNC_WAITS].statement = statement;
    async->waits[(async->end_wait - 1) % MOST_ASYNC_WAITS].count = event->operation->serial + 1;
    async->has_issued = false;
}

void play_async_operation(TimedWarp *warp, Cycle done) {
    AsyncTimes *async = warp->async;
    Cycle earlier = async->done[(async->played - 1) % REMEMBERED_COPIES];
    async->done[async->played++ % REMEMBERED_COPIES] = MAX(done, earlier);
}

Cycle play_async_wait(TimedWarp *warp, const MachineOp *wait) {
    AsyncTimes *async = warp->async;
    if (!async || async->first_wait == async->end_wait ||
        async->waits[async->first_wait % MOST_ASYNC_WAITS].statement != wait->instruction->statement)
        return 0;
    uint32_t count = async->waits[async->first_wait++ % MOST_ASYNC_WAITS].count;
    return async->done[(MIN(count, async->played) - 1) % REMEMBERED_COPIES];
}
