// Blocks and warps on an SM: starts those that the dispatcher sends, and tells it when they have ended.
//
// Each warp joins the scheduler that has fewest, as its youngest; a scheduler's warps always stand oldest
// first.
#include "sim/timing/readiness.h"

static void clear_place(Scheduler *scheduler, size_t place) {
    scheduler->ready[place] = NEVER;
    scheduler->wants[place] = WANTS_NOTHING;
    scheduler->ranks[place] = scheduler->places[place] = (uint8_t)place;
}

static Scheduler *create_schedulers(Chip *chip) {
    const __auto_type sm = &chip->machine->sm;
    Arena *arena = &chip->arena;
    size_t places = round_up(divide_up(sm->threads / WARP_SIZE, sm->schedulers), WIDEST_VECTOR_LANES);
    Scheduler *schedulers = arena_allocate(arena, sm->schedulers, sizeof *schedulers);
    for (Scheduler *scheduler = schedulers; scheduler < schedulers + sm->schedulers; scheduler++) {
        *scheduler = (Scheduler){.ready = arena_allocate(arena, places, sizeof(Cycle)),
                                 .short_ready = arena_allocate_aligned(arena, places * sizeof(uint32_t)),
                                 .ranks = arena_allocate_aligned(arena, places * sizeof(uint32_t)),
                                 .places = arena_allocate(arena, places, sizeof *scheduler->places),
                                 .mates = arena_allocate(arena, places, sizeof *scheduler->mates),
                                 .wants = arena_allocate_aligned(arena, places * sizeof(uint32_t)),
                                 .warps = arena_allocate(arena, places, sizeof(TimedWarp *))};
        for (size_t place = 0; place < places; place++) clear_place(scheduler, place);
    }
    return schedulers;
}

void activate_sm(Chip *chip, Sm *sm, Cycle now) {
    const Machine *machine = chip->machine;
    sm->index = (uint32_t)(sm - chip->sms);
    if (!sm->schedulers) sm->schedulers = create_schedulers(chip);
    sm->next = sm->next_reply = NEVER;
    sm->next_scheduler = 0;
    sm->load_store_user = &sm->schedulers[machine->sm.schedulers - 1];
    sm->load_store_free = 0;
    sm->starter = sm->barriers = sm->copy_engine = sm->network = sm->releases = (Server){0};
    port_start(&sm->port, &sm->shard->arena, sm->index % machine->l2.read_copies);
    for (Scheduler *scheduler = sm->schedulers; scheduler < sm->schedulers + machine->sm.schedulers;
         scheduler++) {
        scheduler->next = NEVER;
        scheduler->free = now;
        scheduler->tensor_core = (Server){0};
        scheduler->chosen = scheduler->last = 0;
        for (unsigned unit = 0; unit < UNIT_COUNT; unit++) occupy_unit(scheduler, unit, now - 1);
    }
}

void release_sm(Sm *sm) {
    free(sm->woken.items);
    free(sm->arrivals.items);
    free(sm->awaited.items);
}

// A place keeps its warps from block to block.
static void create_warps(TimedBlock *block) {
    TimedLaunch *timed_launch = block->launch;
    const LoweredKernel *kernel = timed_launch->request.lowered_kernel;
    SmShare *share = &timed_launch->shares[block->sm->index];
    WorkerShare *worker = &timed_launch->workers[share->worker];
    Arena *arena = &worker->arena;
    if (!worker->by_op) worker->by_op = arena_allocate(arena, kernel->op_count, sizeof(Stalls));
    if (!share->code) share->code = arena_allocate(arena, timed_launch->code_lines, sizeof(CodeLine));
    block->warps = arena_allocate_aligned(arena, timed_launch->launch->warp_count * sizeof *block->warps);
    for (uint32_t w = 0; w < timed_launch->launch->warp_count; w++)
        block->warps[w] =
            (TimedWarp){.scoreboard = arena_allocate_aligned(arena, kernel->slot_count * sizeof(ReadyTime)),
                        .stalls = &worker->by_warp[w],
                        .by_op = worker->by_op,
                        .share = share,
                        .launch = timed_launch,
                        .requests = arena_allocate(arena, kernel->most_requests, sizeof(Request)),
                        .unrun_request = NO_REQUEST,
                        .block = block};
}

// Ranks the warps by age again, from the block of this place on.
static void find_mates(Scheduler *scheduler, uint32_t from) {
    for (uint32_t first = scheduler->mates[from].first, end; first < scheduler->count; first = end) {
        for (end = first + 1; end < scheduler->count; end++)
            if (scheduler->warps[end]->block != scheduler->warps[first]->block) break;
        for (uint32_t place = first; place < end; place++) {
            scheduler->mates[place].first = (uint8_t)first, scheduler->mates[place].last = (uint8_t)(end - 1);
            scheduler->ranks[place] = scheduler->places[place] = (uint8_t)place;
        }
    }
}

static void join_scheduler(TimedWarp *warp, Scheduler *scheduler) {
    warp->scheduler = scheduler;
    warp->place = scheduler->count++;
    scheduler->warps[warp->place] = warp;
    find_mates(scheduler, MAX(warp->place, 1) - 1);
}

static void leave_scheduler(TimedWarp *warp) {
    Scheduler *scheduler = warp->scheduler;
    scheduler->count--;
    for (uint32_t place = warp->place; place < scheduler->count; place++) {
        scheduler->ready[place] = scheduler->ready[place + 1];
        scheduler->short_ready[place] = scheduler->short_ready[place + 1];
        scheduler->wants[place] = scheduler->wants[place + 1];
        (scheduler->warps[place] = scheduler->warps[place + 1])->place = place;
    }
    clear_place(scheduler, scheduler->count);
    find_mates(scheduler, warp->place);
    if (scheduler->last > warp->place) scheduler->last--;
    warp->scheduler = NULL;
}

void demote_warp(TimedWarp *warp) {
    Scheduler *scheduler = warp->scheduler;
    leave_scheduler(warp);
    join_scheduler(warp, scheduler);
}

static void start_warp(const Machine *machine, Sm *sm, TimedWarp *warp, Cycle at) {
    Scheduler *emptiest = &sm->schedulers[sm->next_scheduler++ % machine->sm.schedulers];
    for (Scheduler *other = sm->schedulers; other < sm->schedulers + machine->sm.schedulers; other++)
        if (other->count < emptiest->count) emptiest = other;
    join_scheduler(warp, emptiest);
    warp->since = warp->started = at;
    warp->ready = 0;
    warp->code_line = UINT32_MAX;
    warp->last_op = NULL;
}

static void start_block(TimedBlock *block) {
    if (!block->warps) create_warps(block);
    for (uint32_t w = 0; w < block->unfinished; w++) {
        block->warps[w].warp = &block->block->warps[w];
        start_warp(block->launch->machine, block->sm, &block->warps[w], block->free_at);
    }
    block->sm->needs_choices = true;
}

void start_dispatched(TimedBlock *first) {
    const TimedLaunch *timed_launch = first->launch;
    Cluster *cluster = first->block->cluster;
    FOR_EACH_BLOCK(each, cluster) start_block(timed_block(timed_launch, *each));
    worker_share(timed_launch, first->block)->running = first->warps;
    cluster_start(cluster);
    FOR_EACH_BLOCK(each, cluster) {
        TimedBlock *block = timed_block(timed_launch, *each);
        for (uint32_t w = 0; w < timed_launch->launch->warp_count; w++)
            refill_warp(block->sm, &block->warps[w]);
    }
}

void remove_warp(TimedWarp *warp) {
    leave_scheduler(warp);
    warp->share->warp_cycles += (double)(warp->since - warp->started);
}

void retire_warp(TimedWarp *warp) {
    TimedBlock *block = warp->block;
    remove_warp(warp);
    block->free_at = MAX(block->free_at, warp->since);
    warp->share->last_access = MAX(warp->share->last_access, time_of(warp->accesses_done));
    if (--block->unfinished) return;
    FOR_EACH_BLOCK(each, block->block->cluster)
    if (timed_block(warp->launch, *each)->unfinished) return;
    ARRAY_PUSH(block->sm->shard->ended, block);
}
