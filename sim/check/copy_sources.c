// An asynchronous copy may read its source until it has been waited for, so no barrier orders a write there.
//
// The engine lists each block's copies in flight, and the block's own writes are compared with that list.
// For other blocks, the source counts as read again when the copy completes.
#include "sim/check/state.h"

static void compare_with(Checker *checker, const CheckedAccess *write, unsigned lane,
                         const AsyncOperation *copy) {
    uint64_t address = write->addresses[lane];
    FOR_EACH_LANE (copier, copy->lanes) {
        if (MAX(address, copy->reads[copier]) >=
            MIN(address + write->bytes, copy->reads[copier] + copy->read_bytes[copier]))
            continue;
        if (!checker->site_places[copy->op->site]) return;
        Conflict conflict = {RACE_COPY_SOURCE,
                             {record_now(checker, checker->running->index, lane, write->kind, write->op),
                              record_now(checker, copy->warp, copier, ACCESS_READ, copy->op)},
                             address,
                             write->op->instruction->access.element_bytes};
        report_race(checker, &conflict);
        return;
    }
}

void check_copy_sources(Checker *checker, const CheckedAccess *write) {
    if (checker->running->block->has_barrier_error) return;
    FOR_EACH (copy, checker->running->block->async)
        FOR_EACH_LANE (lane, write->lanes) compare_with(checker, write, lane, copy);
}
