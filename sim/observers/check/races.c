// Keeps a few records for each granule of memory, and compares every new access with them.
#include "sim/observers/check/state.h"

#define INLINE static inline __attribute__((always_inline))

static Record *new_plane(Checker *checker, unsigned split) {
    return arena_allocate(&checker->arena, (size_t)SHADOW_PAGE / 4 << split, sizeof(Record));
}

static void split_page(Checker *checker, ShadowPage *page, unsigned split) {
    for (unsigned p = 0; p < 3; p++) {
        const Record *coarse = page->planes[p];
        if (!coarse) continue;
        page->planes[p] = new_plane(checker, split);
        for (unsigned i = 0; i < SHADOW_PAGE / 4U << split; i++)
            page->planes[p][i] = coarse[i >> (split - page->split)];
    }
    page->split = split;
}

INLINE Record record_at(const ShadowPage *page, unsigned plane, unsigned granule) {
    return page->planes[plane] ? page->planes[plane][granule] : (Record){0};
}

// How much is lost by forgetting a read or an atomic. Those furthest from the running thread are the
// likeliest to be unordered with a later write by it or its neighbours.
INLINE unsigned worth(Record old, Record fresh, bool is_own, bool is_before) {
    if (is_before && old.touch == fresh.touch) return 1;
    unsigned distance = !is_own ? 2 : old.thread / WARP_SIZE != fresh.thread / WARP_SIZE;
    return 2 + distance + (old.touch > fresh.touch ? 3 : 0);
}

// Records from before `horizon` are past racing with anything.
INLINE void visit(Checker *checker, const WarpTouch *touch, Touch kind, bool is_shared, ShadowPage *page,
                  unsigned granule, Record fresh) {
    Tick horizon = is_shared ? checker->block->barrier : 1;
    unsigned lane = fresh.thread % WARP_SIZE, worths[2] = {0};
    Record written = record_at(page, 0, granule);
    bool is_in_flight = written.touch == TOUCH_IN_FLIGHT && written.tick >= checker->block->first &&
                        !(kind == TOUCH_WRITE && written.site == fresh.site);
    if (is_in_flight ||
        (written.tick >= horizon &&
         !is_ordered(checker, written, fresh.thread, is_shared || is_own_block(checker, written.tick))))
        judge_conflict(checker, touch, lane, written);
    _Pragma("GCC unroll 2") for (unsigned i = 0; i < 2; i++) {
        Record old = record_at(page, 1 + i, granule);
        if (old.tick < horizon) continue;
        bool is_own = is_shared || is_own_block(checker, old.tick),
             is_before = is_ordered(checker, old, fresh.thread, is_own);
        if (!is_before && (kind != TOUCH_READ || old.touch != TOUCH_READ))
            judge_conflict(checker, touch, lane, old);
        worths[i] = worth(old, fresh, is_own, is_before);
    }
    unsigned plane = kind == TOUCH_WRITE || kind == TOUCH_IN_FLIGHT ? 0
                     : worths[0] <= 1 || worths[0] < worths[1]      ? 1
                                                                    : 2;
    if (!page->planes[plane]) page->planes[plane] = new_plane(checker, page->split);
    page->planes[plane][granule] = fresh;
}

// Of neighbouring lanes that read one address, the first and last stand for all.
static LaneMask lanes_to_visit(const WarpTouch *touch) {
    LaneMask repeats = 0;
    for (unsigned lane = 1; lane < WARP_SIZE; lane++)
        repeats |= (LaneMask)(touch->addresses[lane] == touch->addresses[lane - 1]) << lane;
    repeats &= touch->lanes & touch->lanes << 1;
    return touch->lanes & ~(repeats & repeats >> 1);
}

// Where only barriers order threads, two reads by strangers race with every write that a third would.
INLINE bool is_read_enough(const Checker *checker, bool is_shared, const ShadowPage *page, unsigned granule) {
    if (!page->planes[2]) return false;
    Record a = page->planes[1][granule], b = page->planes[2][granule];
    Tick horizon = is_shared ? checker->block->barrier : 1;
    if (MIN(a.tick, b.tick) < horizon || (a.touch | b.touch) != TOUCH_READ ||
        record_at(page, 0, granule).tick >= horizon)
        return false;
    return is_shared ? (a.thread ^ b.thread) >= WARP_SIZE
                     : block_of_tick(checker, a.tick) != block_of_tick(checker, b.tick);
}

INLINE void visit_lanes(Checker *checker, const WarpTouch *touch, Touch kind, bool is_shared) {
    unsigned split = touch->bytes >= 4 ? 0 : 3 - touch->bytes,
             first_thread = checker->worker->warp->index * WARP_SIZE;
    bool may_skip = kind == TOUCH_READ && checker->plan->has_only_barriers;
    Record fresh = {checker->block->now, 0, kind & 3, touch->op->site & ((1U << SITE_BITS) - 1)};
    FOR_EACH_LANE (lane, kind == TOUCH_READ ? lanes_to_visit(touch) : touch->lanes) {
        // Pages go by address, so that no aligned access spans two.
        uint64_t offset = touch->addresses[lane] - touch->region->start / SHADOW_PAGE * SHADOW_PAGE;
        ShadowPage *page = &touch->region->pages[offset / SHADOW_PAGE];
        if (page->split < split) split_page(checker, page, split);
        unsigned granule = (unsigned)(offset % SHADOW_PAGE) << page->split >> 2,
                 end = granule + (touch->bytes << page->split >> 2);
        if (may_skip && end <= granule + 1 && is_read_enough(checker, is_shared, page, granule)) continue;
        fresh.thread = (first_thread + lane) & 1023;
        do visit(checker, touch, kind, is_shared, page, granule, fresh);
        while (++granule < end);
    }
}

void check_races(Checker *checker, const WarpTouch *touch) {
    bool is_shared = touch->region == &checker->block->shared;
    if (touch->touch != TOUCH_READ)
        visit_lanes(checker, touch, touch->touch, is_shared);
    else if (is_shared)
        visit_lanes(checker, touch, TOUCH_READ, true);
    else
        visit_lanes(checker, touch, TOUCH_READ, false);
}
