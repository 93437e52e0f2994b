// Lbdiv cuts each block's decisions at a branch into windows, and gives the share of windows that hold both
// outcomes. Branches that close or leave a loop are counted, but not weighed.
#include "sim/observers/branches.h"

#include "isa/loops.h"

#include <stdlib.h>

// One warp's decisions at one branch, a bit each, by time and then by lane.
typedef struct {
    ARRAY(uint64_t) words;
    uint64_t count;
} Decisions;

// Lanes that a branch parted, and that have not yet met again.
typedef struct {
    uint32_t branch;
    LaneMask sides[2];
} Split;

typedef struct {
    Decisions *decisions; // by basic block
    Split splits[WARP_SIZE];
    uint32_t split_count;
} WatchedWarp;

typedef struct {
    BranchCounts counts;
    uint64_t windows, divergent_windows;
    bool is_weighed;
} Branch;

struct BranchWatch {
    const Launch *launch;
    uint32_t window;
    Branch *branches;         // by basic block
    ARRAY(WatchedWarp) warps; // by the block's place, then by warp
};

static void append(Decisions *decisions, LaneMask lanes, LaneMask taken) {
    uint64_t bits = taken == lanes ? (UINT64_C(1) << lane_count(lanes)) - 1 : 0, place = 0,
             used = decisions->count % 64;
    FOR_EACH_LANE (lane, taken && taken != lanes ? lanes : 0)
        bits |= (uint64_t)(taken >> lane & 1) << place++;
    if (used) decisions->words.items[decisions->words.count - 1] |= bits << used;
    if (!used || used + lane_count(lanes) > 64)
        ARRAY_PUSH(decisions->words, used ? bits >> (64 - used) : bits);
    decisions->count += lane_count(lanes);
}

// An idle lane is put down to the latest branch that parted it from those that run.
static void charge_idle_lanes(BranchWatch *watch, WatchedWarp *warp, LaneMask running,
                              uint32_t instructions) {
    uint32_t kept = 0;
    for (const Split *split = warp->splits; split < warp->splits + warp->split_count; split++)
        if (!(running & split->sides[0] && running & split->sides[1])) warp->splits[kept++] = *split;
    warp->split_count = kept;
    for (LaneMask charged = running; kept-- > 0;) {
        const Split *split = &warp->splits[kept];
        LaneMask idle = (running & split->sides[0]   ? split->sides[1]
                         : running & split->sides[1] ? split->sides[0]
                                                     : 0) &
                        ~charged;
        watch->branches[split->branch].counts.lost_lane_slots += (double)lane_count(idle) * instructions;
        charged |= idle;
    }
}

// Of an indexed branch, those that go with the first lane count as taken.
static LaneMask taken_lanes(const BasicBlockEvent *event) {
    LaneMask taken = event->enabled;
    FOR_EACH_LANE (lane, event->bb->ending == END_SWITCH ? taken : 0)
        if (event_source(&event->ending, 0, lane) !=
            event_source(&event->ending, 0, first_lane(event->enabled)))
            taken &= ~lane_bit(lane);
    return taken;
}

static void on_basic_block(void *self, const BasicBlockEvent *event) {
    BranchWatch *watch = self;
    const BasicBlock *bb = event->bb;
    const Warp *running = event->ending.warp;
    LaneMask lanes = event->ending.lanes;
    WatchedWarp *warp =
        &watch->warps.items[running->block->place * watch->launch->warp_count + running->index];
    if (warp->split_count) charge_idle_lanes(watch, warp, lanes, basic_block_length(bb));
    if (!is_conditional_branch(bb)) return;
    Branch *branch = &watch->branches[bb->index];
    LaneMask taken = taken_lanes(event);
    bool diverges = taken && taken != lanes;
    branch_counts_add(&branch->counts, &(BranchCounts){.executions = 1,
                                                       .divergent_executions = diverges,
                                                       .decisions = lane_count(lanes),
                                                       .taken = lane_count(taken)});
    if (diverges && warp->split_count < WARP_SIZE)
        warp->splits[warp->split_count++] = (Split){bb->index, {taken, lanes & ~taken}};
    if (branch->is_weighed) append(&warp->decisions[bb->index], lanes, taken);
}

static void on_block_started(void *self, const Block *block) {
    BranchWatch *watch = self;
    while (watch->warps.count < (size_t)(block->place + 1) * block->launch->warp_count)
        ARRAY_PUSH(watch->warps,
                   (WatchedWarp){.decisions =
                                     allocate(block->launch->program->basic_block_count, sizeof(Decisions))});
}

// A last short window counts only if it is the block's only one.
static void cut_into_windows(const BranchWatch *watch, const WatchedWarp *warps, uint32_t bb) {
    Branch *branch = &watch->branches[bb];
    uint64_t windows = 0, filled = 0, ones = 0;
    for (const WatchedWarp *warp = warps; warp < warps + watch->launch->warp_count; warp++) {
        Decisions *decisions = &warp->decisions[bb];
        for (uint64_t at = 0, count; at < decisions->count; at += count) {
            count = MIN(MIN(64 - at % 64, decisions->count - at), watch->window - filled);
            ones +=
                (uint64_t)__builtin_popcountll(decisions->words.items[at / 64] >> at % 64 << (64 - count));
            if ((filled += count) < watch->window) continue;
            windows++;
            branch->divergent_windows += ones && ones < filled;
            filled = ones = 0;
        }
        decisions->count = decisions->words.count = 0;
    }
    branch->divergent_windows += !windows && ones && ones < filled;
    branch->windows += windows ? windows : filled > 0;
}

static void on_block_ended(void *self, const Block *block) {
    BranchWatch *watch = self;
    WatchedWarp *warps = &watch->warps.items[block->place * block->launch->warp_count];
    for (uint32_t s = 0; s < block->launch->program->basic_block_count; s++)
        if (watch->branches[s].is_weighed) cut_into_windows(watch, warps, s);
    for (uint32_t w = 0; w < block->launch->warp_count; w++) warps[w].split_count = 0;
}

BranchWatch *branches_attach(Launch *launch, uint32_t window) {
    BranchWatch *watch = allocate(1, sizeof *watch);
    *watch = (BranchWatch){launch, window,
                           .branches = allocate(launch->program->basic_block_count, sizeof(Branch))};
    FOR_EACH (routine, launch->program->routines) {
        if (!(*routine)->basic_blocks) continue;
        const Flow *flow = (*routine)->function->flow;
        Loops loops = loops_of(flow);
        for (uint32_t n = 0; n < flow->count; n++)
            watch->branches[(*routine)->basic_blocks[n].index].is_weighed =
                is_conditional_branch(&(*routine)->basic_blocks[n]) &&
                !closes_or_leaves_loop(flow, &loops, n);
        loops_release(&loops);
    }
    launch_observe(launch, (Observer){watch, .block_started = on_block_started, .block_ended = on_block_ended,
                                      .basic_block = on_basic_block});
    return watch;
}

static void widen_loop(BranchCounts *loop, const BasicBlock *bb) {
    const Statement *statements = bb->routine->function->body->statements;
    for (uint32_t s = bb->node->first_statement; s < bb->node->end_statement; s++) {
        const Location *place = statements[s].location;
        while (place->inlined_at && (place->file->is_library || loop->file != place->file->path))
            place = place->inlined_at;
        if (loop->file != place->file->path) continue;
        loop->line = MIN(loop->line, place->line);
        loop->last_line = MAX(loop->last_line, place->line);
    }
}

static void list_routine(const BranchWatch *watch, const CountPlan *plan, const Routine *routine,
                         LaunchCounts *counts) {
    const Flow *flow = routine->function->flow;
    Loops loops = loops_of(flow);
    BranchCounts *sums = allocate(loops.loops.count, sizeof *sums);
    for (size_t l = 0; l < loops.loops.count; l++) {
        const Statement *first =
            &routine->function->body->statements[flow->nodes[loops.loops.items[l].header].first_statement];
        const Location *place = location_shown(first->location);
        sums[l] = (BranchCounts){place->file->path, place->line, place->line, .ptx_line = first->ptx_line};
    }
    for (uint32_t n = 0; n < flow->count; n++) {
        const BasicBlock *bb = &routine->basic_blocks[n];
        Branch branch = watch->branches[bb->index];
        bool is_listed = branch.counts.executions > 0 &&
                         plan->statements[routine->index][bb->node->end_statement - 1].is_counted;
        if (is_listed) {
            const Location *place = location_shown(last_statement(bb)->location);
            branch.counts.file = place->file->path;
            branch.counts.line = place->line;
            branch.counts.ptx_line = last_statement(bb)->ptx_line;
            branch.counts.weighed_decisions = branch.is_weighed ? branch.counts.decisions : 0;
            branch.counts.divergent_decisions =
                branch.counts.weighed_decisions *
                ratio((double)branch.divergent_windows, (double)branch.windows);
            ARRAY_PUSH(counts->branches, branch.counts);
        }
        for (uint32_t l = loops.innermost[n]; l != NO_LOOP; l = loops.loops.items[l].parent) {
            widen_loop(&sums[l], bb);
            if (is_listed) branch_counts_add(&sums[l], &branch.counts);
        }
    }
    for (size_t l = loops.loops.count; l-- > 0;)
        if (sums[l].executions > 0) ARRAY_PUSH(counts->branches, sums[l]);
    free(sums);
    loops_release(&loops);
}

void branches_finish(BranchWatch *watch, const CountPlan *plan, LaunchCounts *counts) {
    counts->branch_window = watch->window;
    FOR_EACH (routine, plan->program->routines)
        if ((*routine)->basic_blocks) list_routine(watch, plan, *routine, counts);
    FOR_EACH (warp, watch->warps) {
        for (uint32_t s = 0; s < plan->program->basic_block_count; s++) free(warp->decisions[s].words.items);
        free(warp->decisions);
    }
    free(watch->warps.items);
    free(watch->branches);
    free(watch);
}
