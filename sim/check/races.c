// Keeps a few records for each granule of memory, and compares every new access with them.
//
// As in FastTrack (Flanagan and Freund, 2009), a record is an epoch, not a whole vector clock: the latest
// write, and the two reads or atomics that are likeliest to be unordered with a later one.
#include "sim/check/state.h"

#define INLINE static inline __attribute__((always_inline))

static AccessRecord *new_plane(Checker *checker, unsigned split) {
    return arena_allocate(&checker->arena, (size_t)SHADOW_PAGE / 4 << split, sizeof(AccessRecord));
}

static void split_page(Checker *checker, ShadowPage *page, unsigned split) {
    for (unsigned p = 0; p < 3; p++) {
        const AccessRecord *coarse = page->planes[p];
        if (!coarse) continue;
        page->planes[p] = new_plane(checker, split);
        for (unsigned i = 0; i < SHADOW_PAGE / 4U << split; i++)
            page->planes[p][i] = coarse[i >> (split - page->split)];
    }
    page->split = split;
}

INLINE AccessRecord record_at(const ShadowPage *page, unsigned plane, unsigned granule) {
    return page->planes[plane] ? page->planes[plane][granule] : (AccessRecord){0};
}

// How much is lost by forgetting a read or an atomic. Those furthest from the running thread are the
// likeliest to be unordered with a later write by it or its neighbours.
INLINE unsigned worth(AccessRecord old, AccessRecord fresh, bool is_own, bool is_before) {
    if (is_before && old.kind == fresh.kind) return 1;
    unsigned distance = !is_own ? 2 : old.thread / WARP_SIZE != fresh.thread / WARP_SIZE;
    return 2 + distance + (old.kind > fresh.kind ? 3 : 0);
}

// Records from before `horizon` are past racing with anything.
INLINE void visit(Checker *checker, const CheckedAccess *access, AccessKind kind, bool is_shared,
                  ShadowPage *page, unsigned granule, AccessRecord fresh) {
    Epoch horizon = is_shared ? checker->block->barrier : 1;
    unsigned lane = fresh.thread % WARP_SIZE, worths[2] = {0};
    AccessRecord written = record_at(page, 0, granule);
    bool is_in_flight = written.kind == ACCESS_IN_FLIGHT && written.epoch >= checker->block->first &&
                        !(kind == ACCESS_WRITE && written.site == fresh.site);
    if (is_in_flight ||
        (written.epoch >= horizon &&
         !is_ordered(checker, written, fresh.thread, is_shared || is_own_block(checker, written.epoch))))
        judge_conflict(checker, access, lane, written);
    _Pragma("GCC unroll 2") for (unsigned i = 0; i < 2; i++) {
        AccessRecord old = record_at(page, 1 + i, granule);
        if (old.epoch < horizon) continue;
        bool is_own = is_shared || is_own_block(checker, old.epoch),
             is_before = is_ordered(checker, old, fresh.thread, is_own);
        if (!is_before && (kind != ACCESS_READ || old.kind != ACCESS_READ))
            judge_conflict(checker, access, lane, old);
        worths[i] = worth(old, fresh, is_own, is_before);
    }
    unsigned plane = kind == ACCESS_WRITE || kind == ACCESS_IN_FLIGHT ? 0
                     : worths[0] <= 1 || worths[0] < worths[1]        ? 1
                                                                      : 2;
    if (!page->planes[plane]) page->planes[plane] = new_plane(checker, page->split);
    page->planes[plane][granule] = fresh;
}

// Of neighbouring lanes that read one address, the first and last stand for all.
static LaneMask lanes_to_visit(const CheckedAccess *access) {
    LaneMask repeats = 0;
    for (unsigned lane = 1; lane < WARP_SIZE; lane++)
        repeats |= (LaneMask)(access->addresses[lane] == access->addresses[lane - 1]) << lane;
    repeats &= access->lanes & access->lanes << 1;
    return access->lanes & ~(repeats & repeats >> 1);
}

// With only barriers for ordering, two readers from different warps or blocks are enough: any later write
// that races with a third reader also races with one of these two, so the third need not be recorded.
INLINE bool is_read_enough(const Checker *checker, bool is_shared, const ShadowPage *page, unsigned granule) {
    if (!page->planes[2]) return false;
    AccessRecord a = page->planes[1][granule], b = page->planes[2][granule];
    Epoch horizon = is_shared ? checker->block->barrier : 1;
    if (MIN(a.epoch, b.epoch) < horizon || (a.kind | b.kind) != ACCESS_READ ||
        record_at(page, 0, granule).epoch >= horizon)
        return false;
    return is_shared ? (a.thread ^ b.thread) >= WARP_SIZE
                     : block_of_epoch(checker, a.epoch) != block_of_epoch(checker, b.epoch);
}

INLINE void visit_lanes(Checker *checker, const CheckedAccess *access, AccessKind kind, bool is_shared) {
    unsigned split = access->bytes >= 4 ? 0 : 3 - access->bytes,
             first_thread = checker->running->index * WARP_SIZE;
    bool may_skip = kind == ACCESS_READ && checker->plan->has_only_barriers;
    AccessRecord fresh = {checker->block->now, 0, kind & 3, access->op->site & ((1U << SITE_BITS) - 1)};
    FOR_EACH_LANE (lane, kind == ACCESS_READ ? lanes_to_visit(access) : access->lanes) {
        // Pages go by address, so that no aligned access spans two.
        uint64_t offset = access->addresses[lane] - access->region->start / SHADOW_PAGE * SHADOW_PAGE;
        ShadowPage *page = &access->region->pages[offset / SHADOW_PAGE];
        if (page->split < split) split_page(checker, page, split);
        unsigned granule = (unsigned)(offset % SHADOW_PAGE) << page->split >> 2,
                 end = granule + (access->bytes << page->split >> 2);
        if (may_skip && end <= granule + 1 && is_read_enough(checker, is_shared, page, granule)) continue;
        fresh.thread = (first_thread + lane) & 1023;
        do visit(checker, access, kind, is_shared, page, granule, fresh);
        while (++granule < end);
    }
}

void check_races(Checker *checker, const CheckedAccess *access) {
    bool is_shared = access->region == &checker->block->shared;
    if (access->kind != ACCESS_READ)
        visit_lanes(checker, access, access->kind, is_shared);
    else if (is_shared)
        visit_lanes(checker, access, ACCESS_READ, true);
    else
        visit_lanes(checker, access, ACCESS_READ, false);
}
