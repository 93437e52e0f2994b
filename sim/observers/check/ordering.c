// What orders accesses: barriers, __syncwarp, and fences with the flags that carry them.
#include "sim/observers/check/state.h"

// An address that has had a strong write after a fence.
typedef struct Flag {
    const char *host;
    Knowledge *for_device, *for_block;
    uint64_t block;
} Flag;

static void take_range(Checker *checker, CheckedBlock *block) {
    checker->is_out_of_ticks |= checker->tick_owners.count == UINT32_MAX / TICKS_A_RANGE;
    if (checker->is_out_of_ticks) return;
    block->now = (Tick)checker->tick_owners.count * TICKS_A_RANGE;
    ARRAY_PUSH(checker->tick_owners, block->index);
}

void start_clock(Checker *checker, CheckedBlock *block) {
    if (!checker->tick_owners.count) ARRAY_PUSH(checker->tick_owners, UINT64_MAX);
    take_range(checker, block);
    block->first = block->barrier = block->now;
}

static Tick tick(Checker *checker) {
    if (++checker->block->now % TICKS_A_RANGE == 0) take_range(checker, checker->block);
    return checker->block->now;
}

static void gather(Knowledge **all, Knowledge *const each[WARP_SIZE], LaneMask lanes) {
    const Knowledge *latest = NULL;
    FOR_EACH_LANE (lane, lanes)
        if (each[lane] != latest) knowledge_add(all, each[lane]), latest = each[lane];
}

// Lanes that knew the same go on sharing one copy.
static void teach(Knowledge *each[WARP_SIZE], LaneMask lanes, Knowledge *more) {
    while (lanes && more) {
        Knowledge *before = each[first_lane(lanes)], *after = NULL;
        knowledge_add(&after, before);
        knowledge_add(&after, more);
        LaneMask alike = 0;
        FOR_EACH_LANE (lane, lanes) alike |= each[lane] == before ? lane_bit(lane) : 0;
        FOR_EACH_LANE (lane, after == before ? 0 : alike) {
            knowledge_drop(each[lane]);
            each[lane] = NULL;
            knowledge_add(&each[lane], after);
        }
        knowledge_drop(after);
        lanes &= ~alike;
    }
}

static void add_fact(Knowledge **all, uint64_t key, LaneMask lanes, Tick before) {
    Knowledge *fact = knowledge_of(key, lanes, before);
    knowledge_add(all, fact);
    knowledge_drop(fact);
}

static void add_own_accesses(Knowledge **all, const CheckedBlock *block, unsigned warp, LaneMask lanes) {
    add_fact(all, knowledge_key(block->index, warp), lanes, block->now);
    if (block->warps[warp].synced > block->barrier)
        add_fact(all, knowledge_key(block->index, warp), ALL_LANES, block->warps[warp].synced);
}

// Threads that meet also pool their fences: one of them may raise the flag for all.
static void bring(Knowledge *pooled[3], const CheckedWarp *warp, LaneMask lanes) {
    gather(&pooled[0], warp->known, lanes);
    for (unsigned scope = 0; scope < 2; scope++) gather(&pooled[1 + scope], warp->fenced[scope], lanes);
}

static void share_out(CheckedWarp *warp, LaneMask lanes, Knowledge *pooled[3]) {
    teach(warp->known, lanes, pooled[0]);
    for (unsigned scope = 0; scope < 2; scope++) teach(warp->fenced[scope], lanes, pooled[1 + scope]);
}

static void drop_all(Knowledge **each, size_t count) {
    for (size_t i = 0; i < count; i++) knowledge_drop(each[i]), each[i] = NULL;
}

void order_warp(Checker *checker, LaneMask lanes) {
    const Warp *warp = checker->worker->warp;
    Knowledge *pooled[3] = {0};
    Tick now = tick(checker);
    if (lanes == warp->live)
        checker->warp->synced = now;
    else
        add_own_accesses(&pooled[0], checker->block, warp->index, lanes),
            checker->block->has_knowledge = true;
    if (!checker->block->has_knowledge) return;
    bring(pooled, checker->warp, lanes);
    share_out(checker->warp, lanes, pooled);
    drop_all(pooled, 3);
}

// A shuffle or vote does not order its lanes' own accesses, but one lane may read a flag for all.
void share_acquired(Checker *checker, LaneMask lanes) {
    if (!checker->block->has_knowledge) return;
    Knowledge *pooled = NULL;
    gather(&pooled, checker->warp->known, lanes);
    teach(checker->warp->known, lanes, pooled);
    knowledge_drop(pooled);
}

void order_arrival(Checker *checker, unsigned number, LaneMask lanes) {
    tick(checker);
    checker->block->has_knowledge = true;
    add_own_accesses(&checker->block->arrivals[number][0], checker->block, checker->worker->warp->index,
                     lanes);
    bring(checker->block->arrivals[number], checker->warp, lanes);
}

void order_barrier(Checker *checker, const Block *block, unsigned number,
                   const LaneMask released[MAX_WARPS]) {
    CheckedBlock *checked = checker->block;
    Knowledge **pooled = checked->arrivals[number];
    bool is_whole = true;
    // Threads that have exited count as arrived, unless the barrier has a count.
    for (uint32_t w = 0; w < checker->warp_count; w++)
        is_whole &= released[w] == (block->barriers[number].expected_warps ? block->warps[w].launched
                                                                           : block->warps[w].live);
    Tick now = tick(checker);
    if (is_whole)
        checked->barrier = now;
    else
        checked->has_knowledge = true;
    if (!checked->has_knowledge) return;
    FOR_EACH_LANE (w, block->live) {
        if (!is_whole && released[w]) add_own_accesses(&pooled[0], checked, w, released[w]);
        bring(pooled, &checked->warps[w], released[w]);
    }
    FOR_EACH_LANE (w, block->live) share_out(&checked->warps[w], released[w], pooled);
    drop_all(pooled, 3);
}

void order_fence(Checker *checker, LaneMask lanes, Scope scope) {
    CheckedWarp *warp = checker->warp;
    tick(checker);
    checker->block->has_knowledge = true;
    for (unsigned reach = 0; reach <= (scope != SCOPE_BLOCK); reach++) {
        warp->locks.unfenced[reach] &= ~lanes;
        FOR_EACH_LANE (lane, lanes) {
            knowledge_add(&warp->known[lane], warp->locks.offered[reach][lane]);
            drop_all(&warp->locks.offered[reach][lane], 1);
        }
    }
    Knowledge *passed = NULL;
    add_own_accesses(&passed, checker->block, checker->worker->warp->index, lanes);
    add_fact(&passed, knowledge_key(checker->block->index, MAX_WARPS), 1, checker->block->barrier);
    gather(&passed, warp->known, lanes);
    teach(warp->fenced[0], lanes, passed);
    if (scope != SCOPE_BLOCK) teach(warp->fenced[1], lanes, passed);
    knowledge_drop(passed);
}

static Flag *flag_at(Checker *checker, const WarpTouch *touch, unsigned lane, bool creates) {
    const char *host = touch->region->host + (touch->addresses[lane] - touch->region->start);
    Flag *flag = names_find(&checker->flags, (const char *)&host, sizeof host);
    if (flag || !creates) return flag;
    flag = arena_copy(&checker->arena, &(Flag){.host = host}, 1, sizeof *flag);
    names_set(&checker->flags, (const char *)&flag->host, sizeof host, flag);
    ARRAY_PUSH(checker->all_flags, flag);
    return flag;
}

static bool reaches_device(const WarpTouch *touch) {
    const Access *access = &touch->op->instruction->access;
    return (access->order == ORDER_VOLATILE || access->scope != SCOPE_BLOCK) &&
           space_of_address(touch->region->start) != SPACE_SHARED;
}

static void take_locks(Checker *checker, const WarpTouch *touch) {
    Locks *locks = &checker->warp->locks;
    FOR_EACH_LANE (lane, touch->lanes) {
        locks->addresses[lane] = touch->addresses[lane];
        locks->free_values[lane] = source_lane(checker->worker, touch->op, touch->rows, 1, lane);
    }
    for (unsigned reach = 0; reach < 2; reach++)
        locks->unfenced[reach] |= touch->lanes, locks->careless[reach] &= ~touch->lanes;
}

// A lock that was taken with no fence guards nothing, even in a run where its holder came first.
static bool frees_careless_lock(const Checker *checker, const WarpTouch *touch, unsigned lane,
                                unsigned reach) {
    const Locks *locks = &checker->warp->locks;
    return locks->careless[reach] & lane_bit(lane) && locks->addresses[lane] == touch->addresses[lane] &&
           locks->free_values[lane] == source_lane(checker->worker, touch->op, touch->rows,
                                                   touch->op->instruction->source_count - 1, lane);
}

void acquire_flags(Checker *checker, const WarpTouch *touch) {
    const Instruction *instruction = touch->op->instruction;
    Order order = instruction->access.order;
    Locks *locks = &checker->warp->locks;
    if (!instruction->result_count) return;
    bool takes_lock = instruction->opcode == OP_atomic && instruction->source_count > 2 &&
                      order != ORDER_ACQUIRE && order != ORDER_ACQUIRE_RELEASE;
    if (takes_lock) take_locks(checker, touch);
    for (LaneMask left = checker->all_flags.count ? touch->lanes : 0, alike; left; left &= ~alike) {
        alike = 0;
        FOR_EACH_LANE (lane, left)
            alike |= touch->addresses[lane] == touch->addresses[first_lane(left)] ? lane_bit(lane) : 0;
        Flag *flag = flag_at(checker, touch, first_lane(left), false);
        if (!flag) continue;
        checker->block->has_knowledge = true;
        if (reaches_device(touch))
            teach(takes_lock ? locks->offered[1] : checker->warp->known, alike, flag->for_device);
        if (flag->block == checker->block->index)
            teach(takes_lock ? locks->offered[0] : checker->warp->known, alike, flag->for_block);
    }
}

void release_flags(Checker *checker, const WarpTouch *touch) {
    const Access *access = &touch->op->instruction->access;
    if (touch->touch == TOUCH_READ) return;
    if (access->order >= ORDER_RELEASE) order_fence(checker, touch->lanes, access->scope);
    FOR_EACH_LANE (lane, checker->block->has_knowledge || checker->all_flags.count ? touch->lanes : 0) {
        Flag *flag = flag_at(checker, touch, lane, checker->warp->fenced[0][lane] != NULL);
        if (!flag) continue;
        // An atomic carries on what earlier writes began; a store starts afresh.
        if (touch->touch == TOUCH_WRITE) drop_all(&flag->for_device, 1);
        if (touch->touch == TOUCH_WRITE || flag->block != checker->block->index)
            drop_all(&flag->for_block, 1);
        flag->block = checker->block->index;
        if (!frees_careless_lock(checker, touch, lane, 0))
            knowledge_add(&flag->for_block, checker->warp->fenced[0][lane]);
        if (reaches_device(touch) && !frees_careless_lock(checker, touch, lane, 1))
            knowledge_add(&flag->for_device, checker->warp->fenced[1][lane]);
    }
}

bool has_seen_atomic(Checker *checker, const WarpTouch *touch, unsigned lane, Record atomic) {
    uint64_t key = knowledge_key(block_of_tick(checker, atomic.tick), MAX_WARPS);
    return knowledge_tick(checker->warp->known[lane], key, 0) && flag_at(checker, touch, lane, false);
}

void forget_knowledge(Checker *checker, CheckedBlock *block) {
    if (!block->has_knowledge) return;
    for (CheckedWarp *warp = block->warps; warp < block->warps + checker->worker->launch->warp_count;
         warp++) {
        drop_all(warp->known, WARP_SIZE);
        for (unsigned scope = 0; scope < 2; scope++)
            drop_all(warp->fenced[scope], WARP_SIZE), drop_all(warp->locks.offered[scope], WARP_SIZE);
    }
    for (unsigned number = 0; number < BARRIER_COUNT_PER_BLOCK; number++)
        drop_all(block->arrivals[number], 3);
    block->has_knowledge = false;
}

void forget_flags(Checker *checker) {
    FOR_EACH (flag, checker->all_flags) {
        knowledge_drop((*flag)->for_device);
        knowledge_drop((*flag)->for_block);
    }
}
