// A plain read that seeds a compare-and-swap races by design: if the value is stale, the swap fails.
//
// Without optimisation the two are far apart in the code, so a seed is known by what happens: a thread
// reads an address, and soon swaps there. Its line then counts as a seed for every thread.
#include "sim/check/state.h"

#include <string.h>

bool is_seed(const Checker *checker, const Location *place) {
    FOR_EACH (seed, checker->seeds)
        if ((*seed)->line == place->line && (*seed)->file == place->file) return true;
    return false;
}

void look_for_seed(Checker *checker, const CheckedAccess *access) {
    CheckedWarp *warp = checker->warp;
    if (access->kind == ACCESS_READ) {
        RecentRead *read = &warp->recent_reads[warp->read_count++ % RECENT_READS];
        read->epoch = checker->block->now, read->site = access->op->site, read->lanes = access->lanes;
        memcpy(read->addresses, access->addresses, sizeof read->addresses);
    }
    if (!is_compare_and_swap(access->op->instruction)) return;
    LaneMask left = access->lanes;
    for (uint32_t age = 1; age <= RECENT_READS; age++) {
        const RecentRead *read = &warp->recent_reads[(warp->read_count - age) % RECENT_READS];
        FOR_EACH_LANE (lane, read->epoch >= checker->block->barrier ? left & read->lanes : 0) {
            if (read->addresses[lane] != access->addresses[lane]) continue;
            const Location *place = checker->site_places[read->site];
            if (!is_seed(checker, place)) ARRAY_PUSH(checker->seeds, place);
            left &= ~lane_bit(lane);
        }
    }
}
