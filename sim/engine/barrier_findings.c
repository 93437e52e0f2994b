// A block gets at most one error, since later ones only follow from it; and each place gets one finding,
// which counts the blocks that showed it.
#include "sim/engine/barrier_findings.h"

#include "sim/engine/explain.h"

#include <string.h>

// Starts a finding, or returns NULL after counting it, if it is known or only follows from an earlier error.
static Finding *new_finding(Worker *worker, Block *block, Severity severity, const Location *location) {
    if (block->has_barrier_error) return NULL;
    block->has_barrier_error = severity == SEVERITY_ERROR;
    FOR_EACH (known, worker->findings) {
        if (known->kind != FINDING_BARRIER_DIVERGENCE || known->severity != severity ||
            known->line != location->line)
            continue;
        if (strcmp(known->file, location->file->path) != 0) continue;
        known->blocks += block->last_warning != location;
        block->last_warning = location;
        return NULL;
    }
    block->last_warning = location;
    ARRAY_PUSH(worker->findings, block_finding(block, FINDING_BARRIER_DIVERGENCE, severity, location, NULL));
    return &worker->findings.items[worker->findings.count - 1];
}

static const Location *waiting_location(const Block *block, const BasicBlock *site, WarpMask warps) {
    FOR_EACH_LANE (w, warps & block->live)
        for (const StackEntry *entry = block->warps[w].stack; entry <= top_entry(&block->warps[w]); entry++)
            if (entry->bb == site) return basic_block_location(entry->frame, site);
    return location_shown(site->routine->function->body->statements[site->node->end_statement - 1].location);
}

// The nearest branch before a barrier that can lead round it. NULL if the choice was a caller's or a loop's.
static const Location *deciding_branch(const BasicBlock *site) {
    for (const BasicBlock *branch = site; branch-- > site->routine->basic_blocks;) {
        bool is_conditional = branch->ending == END_BRANCH && branch->node->successor_count > 1;
        if (is_conditional && (is_sass(site->routine->function->body) ||
                               branch->node->reconvergence > basic_block_node_index(site)))
            return location_shown(
                site->routine->function->body->statements[branch->node->end_statement - 1].location);
    }
    return NULL;
}

// `warps` is 0 if a thread count would be no fix.
static char *fix_for(const BasicBlock *site, WarpMask warps) {
    const Location *branch = deciding_branch(site);
    Text fix = {0};
    if (branch)
        text_printf(&fix, "Move the barrier out of the branch on line %u", branch->line);
    else
        text_printf(&fix, "Make every thread reach the barrier the same number of times");
    if (warps)
        text_printf(&fix, ", or give it a thread count: bar.sync 1, %u", lane_count(warps) * WARP_SIZE);
    text_printf(&fix, ".");
    return text_take(&fix);
}

static bool is_aligned(const BasicBlock *site) { return site->control->instruction->modifiers & MOD_ALIGNED; }

static void report_pairing(Worker *worker, Block *block, const Barrier *barrier) {
    const BasicBlock *sites[2] = {barrier->site, barrier->other_site};
    WarpMask warps[2] = {barrier->at_site, barrier->at_other_site};
    bool first_is_outer = sites[0]->routine == sites[1]->routine &&
                          post_dominates(sites[0]->routine->function->flow, basic_block_node_index(sites[0]),
                                         basic_block_node_index(sites[1]));
    unsigned inner = first_is_outer, outer = !inner;
    Finding *finding =
        new_finding(worker, block, SEVERITY_ERROR, waiting_location(block, sites[inner], warps[inner]));
    if (!finding) return;
    set_other_place(finding, waiting_location(block, sites[outer], warps[outer]));
    bool splits_warps = warps[0] & warps[1];
    Text reached = {0}, others = {0};
    describe_set(&reached, splits_warps ? "part of warp" : "warp", warps[inner]);
    describe_set(&others, splits_warps ? "other lanes of warp" : "warp", warps[outer]);
    bool is_one = !splits_warps && lane_count(warps[outer]) == 1;
    finding->message = format_string("barrier reached by %s only; %s %s at the barrier on line %u",
                                     reached.bytes, others.bytes, is_one ? "is" : "are", finding->other_line);
    finding->explanation =
        format_string("The GPU pairs the two, so %s run%s on before the others have done their work.",
                      others.bytes, is_one ? "s" : "");
    finding->fix = fix_for(sites[inner], splits_warps ? 0 : warps[inner]);
    text_release(&reached);
    text_release(&others);
}

// `who` names the threads that exited without arriving. It is released here.
static void describe_skip(Finding *finding, const BasicBlock *site, Text *who, WarpMask whole_warps_arrived) {
    if (finding->severity == SEVERITY_ERROR) {
        finding->message =
            format_string("barrier skipped by %s, whose threads go on to use memory", who->bytes);
        finding->explanation =
            copy_string("The GPU does not hang: a thread that has exited counts as arrived. But the barrier "
                        "does not order those threads' accesses.");
        finding->fix = fix_for(site, whole_warps_arrived);
    } else {
        finding->message = format_string("barrier skipped by %s, whose threads exit first", who->bytes);
        finding->explanation = copy_string("GPUs count a thread that has exited as arrived, so this works; "
                                           "but CUDA asks that all threads reach it.");
        finding->fix =
            copy_string("Keep every thread until the last barrier, and make only the work conditional.");
    }
    text_release(who);
}

static void report_departures(Worker *worker, Block *block, const Barrier *barrier) {
    Severity severity = block->used_memory ? SEVERITY_ERROR : SEVERITY_WARNING;
    Finding *finding =
        new_finding(worker, block, severity, waiting_location(block, barrier->site, barrier->at_site));
    if (!finding) return;
    WarpMask skipping = block->used_memory ? block->used_memory : block->departed,
             split = skipping & block->live;
    Text who = {0};
    if (split) {
        describe_set(&who, "lane",
                     ~block->warps[first_lane(split)].live & block->warps[first_lane(split)].launched);
        text_printf(&who, " of warp %u%s", first_lane(split),
                    skipping & ~lane_bit(first_lane(split)) ? " and by " : "");
        skipping &= ~lane_bit(first_lane(split));
    }
    if (skipping) describe_set(&who, skipping & block->live ? "threads of warp" : "warp", skipping);
    describe_skip(finding, barrier->site, &who, split ? 0 : barrier->arrived);
}

void report_barrier_divergence(Worker *worker, Block *block, const Barrier *barrier) {
    if (barrier->other_site && (is_aligned(barrier->site) || is_aligned(barrier->other_site)))
        report_pairing(worker, block, barrier);
    if (block->departed) report_departures(worker, block, barrier);
    block->departed = block->used_memory = 0;
}

static Text describe_lanes(const Warp *warp, LaneMask lanes) {
    Text who = {0};
    describe_set(&who, "lane", lanes);
    text_printf(&who, " of warp %u", warp->index);
    return who;
}

void note_skipping_lanes(Worker *worker, Warp *warp) {
    const StackEntry *entry = top_entry(warp);
    const Location *here = basic_block_location(entry->frame, entry->bb);
    LaneMask late = warp->skipped & entry->lanes;
    Finding *finding = late ? new_finding(worker, warp->block, SEVERITY_ERROR, warp->skipped_location) : NULL;
    if (finding) {
        Text who = describe_lanes(warp, late);
        set_other_place(finding, here);
        finding->message = format_string(
            "barrier skipped by %s, whose threads then reach the barrier on line %u", who.bytes, here->line);
        finding->explanation = copy_string("On this GPU any lane arrives for its whole warp, so the barriers "
                                           "do not order those threads as written.");
        finding->fix = fix_for(warp->skipped_barrier, 0);
        text_release(&who);
    }
    LaneMask absent = warp->live & ~entry->lanes;
    if (absent & ~warp->skipped) {
        warp->skipped_barrier = entry->bb;
        warp->skipped_location = here;
    }
    warp->skipped = absent;
}

void report_skipping_exit(Worker *worker, Warp *warp, LaneMask lanes) {
    LaneMask skipping = warp->skipped & lanes;
    Finding *finding =
        new_finding(worker, warp->block, warp->used_memory & skipping ? SEVERITY_ERROR : SEVERITY_WARNING,
                    warp->skipped_location);
    warp->skipped &= ~lanes;
    if (!finding) return;
    Text who = describe_lanes(warp, skipping);
    describe_skip(finding, warp->skipped_barrier, &who, 0);
}

void report_other_count(Worker *worker, Warp *warp, const Barrier *barrier, uint32_t threads) {
    const StackEntry *entry = top_entry(warp);
    uint32_t whole = worker->launch->warp_count * WARP_SIZE;
    uint32_t own = threads ? threads : whole,
             others = barrier->expected_warps ? barrier->expected_warps * WARP_SIZE : whole;
    Finding *finding = own == others ? NULL
                                     : new_finding(worker, warp->block, SEVERITY_ERROR,
                                                   basic_block_location(entry->frame, entry->bb));
    if (!finding) return;
    set_other_place(finding, waiting_location(warp->block, barrier->site, barrier->at_site));
    finding->message = format_string("warp %u counts %u threads at barrier %u, where others count %u",
                                     warp->index, own, entry->barrier, others);
    finding->explanation = copy_string("What a GPU does then is undefined.");
    finding->fix =
        copy_string("Give every arrival the same count, or give each group a barrier number of its own.");
}
