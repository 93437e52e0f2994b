#include "traces/details.h"

#include "sim/observers/count_plan.h"
#include "support/json.h"
#include "traces/steps.h"

#include <inttypes.h>
#include <stdlib.h>

enum { FIRST_ROOM = 1 << 20 }; // bytes for steps, and as many for spans

typedef struct {
    uint32_t slot, warp, statement;
    StallReason reason;
    uint64_t block;
    Cycle start, cycles;
} Span;

struct Details {
    const Launch *launch;
    uint32_t *first_statements; // by routine: the page numbers all statements in one list
    Steps steps;
    uint32_t sm; // UINT32_MAX until the block starts
    ARRAY(Span) spans;
    size_t *latest_spans, most_spans; // the first is by slot, from 1
    Cycle horizon;                    // where the timeline ends for want of room; 0 if it does not
};

static void on_block_started(void *self, const Block *block) {
    Details *details = self;
    if (details->sm == UINT32_MAX && block->index == details->steps.watch.first_block)
        details->sm = block->sm;
}

Details *details_attach(Launch *launch, RecordedPart part, uint32_t ordinal) {
    enum { BYTES_A_SPAN = 24 };
    const Program *program = launch->program;
    size_t room = FIRST_ROOM / ordinal / ordinal + FIRST_ROOM / 16;
    Details *details = allocate(1, sizeof *details);
    *details = (Details){launch, allocate(program->routines.count + 1, sizeof(uint32_t)),
                         .sm = part.sms.last == UINT32_MAX ? UINT32_MAX : part.sms.first,
                         .latest_spans = allocate(launch->machine->sm.threads / WARP_SIZE, sizeof(size_t)),
                         .most_spans = room / BYTES_A_SPAN};
    for (size_t r = 0; r < program->routines.count; r++)
        details->first_statements[r + 1] =
            details->first_statements[r] + (program->routines.items[r]->basic_blocks
                                                ? program->routines.items[r]->function->body->statement_count
                                                : 0);
    steps_attach(&details->steps, launch, MIN(part.blocks.first, launch->block_count - 1),
                 details->first_statements, room);
    launch_observe(launch, (Observer){details, .block_started = on_block_started});
    return details;
}

void details_add_span(Details *details, const WarpSpan *span) {
    if (span->sm != details->sm) return;
    if (!details->horizon && details->spans.count >= details->most_spans)
        details->horizon = span->start + span->cycles;
    if (details->horizon && span->start >= details->horizon) return;
    uint32_t routine = details->launch->program->routine_of[span->function->index]->index,
             slot = span->warp->slot;
    Span fresh = {slot,
                  span->warp->index,
                  details->first_statements[routine] + span->op->instruction->statement,
                  span->reason,
                  span->warp->block->index,
                  span->start,
                  span->cycles};
    Span *latest =
        details->latest_spans[slot] ? &details->spans.items[details->latest_spans[slot] - 1] : NULL;
    if (latest && latest->reason == fresh.reason && latest->block == fresh.block &&
        latest->start + latest->cycles == fresh.start) {
        latest->cycles += fresh.cycles;
        return;
    }
    ARRAY_PUSH(details->spans, fresh);
    details->latest_spans[slot] = details->spans.count;
}

static void put_statement(Text *out, const Statement *statement, uint64_t runs, uint64_t stalls,
                          uint64_t divergent, uint64_t conflicts) {
    const Location *place = location_shown(statement->location);
    char *text = format_string("%.*s", (int)MIN(statement->text_length, 300U), statement->text);
    text_append(out, "[", 1);
    json_append_string(out, text);
    text_append(out, ",", 1);
    json_append_string(out, place->file->path);
    text_printf(out, ",%u,%u,\"%s\",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 "],", place->line,
                statement->ptx_line, class_name(statement->class), runs, stalls, divergent, conflicts);
    free(text);
}

static void put_statements(Text *out, const Launch *launch, const Outcome *outcome,
                           const TimingResult *timed) {
    const Program *program = launch->program;
    uint32_t site = 0;
    text_printf(out, ",\n\"statements\":[");
    FOR_EACH_BASIC_BLOCK (bb, program) {
        const Routine *routine = bb->routine;
        BasicBlockCounts total = basic_block_total(program, outcome, launch->warp_count, bb);
        for (uint32_t s = bb->node->first_statement; s < bb->node->end_statement; s++) {
            uint64_t conflicts = 0;
            for (; site < routine->first_site + routine->site_count &&
                   program->sites.items[site]->statement == s;
                 site++)
                conflicts += outcome->sites[site].conflicts;
            bool is_branch = s + 1 == bb->node->end_statement && is_conditional_branch(bb);
            put_statement(out, &routine->function->body->statements[s], total.runs,
                          stalls_total(&timed->stalls.by_statement[routine->index][s]),
                          is_branch ? total.events : 0, conflicts);
        }
    }
    json_close_list(out);
}

static void put_timeline(Text *out, const Details *details) {
    text_printf(out, ",\n\"sm\":%d,\"horizon\":%" PRId64 ",\"reasons\":[", (int)details->sm,
                details->horizon);
    for (StallReason reason = 0; reason < STALL_COUNT; reason++)
        text_printf(out, "[\"%s\",\"%s\"],", stall_key(reason), stall_words(reason));
    json_close_list(out);
    text_printf(out, ",\"spans\":[");
    FOR_EACH (span, details->spans)
        text_printf(out, "[%u,%" PRIu64 ",%u,%" PRId64 ",%" PRId64 ",%u,%u],", span->slot, span->block,
                    span->warp, span->start, span->cycles, span->reason, span->statement);
    json_close_list(out);
}

static void put_curve(Text *out, const char *key, const Machine *machine, BlockDemand demand,
                      bool is_by_threads) {
    uint32_t *varied = is_by_threads ? &demand.threads : &demand.registers_per_thread,
             step = is_by_threads ? WARP_SIZE : 1;
    uint32_t most = is_by_threads ? machine->limits.threads_per_block
                                  : MIN(machine->limits.registers_per_thread,
                                        MAX(2 * *varied, 4 * machine->sm.registers / machine->sm.threads));
    text_printf(out, ",\n\"%s\":[", key);
    for (*varied = step; *varied <= most; *varied += step) {
        Occupancy occupancy = occupancy_of(machine, demand);
        text_printf(out, "[%u,%u,%u],", *varied, occupancy.warps_per_sm, occupancy.blocks_per_sm);
    }
    json_close_list(out);
}

static void put_shared_arrays(Text *out, const Launch *launch) {
    text_printf(out, ",\n\"arrays\":[");
    FOR_EACH (array, launch->program->shared) {
        uint32_t bytes = array->bytes ? array->bytes : launch->dynamic_shared_bytes;
        if (!bytes) continue;
        text_append(out, "[", 1);
        json_append_string(out, array->variable ? array->variable->source_name : "dynamic");
        text_printf(out, ",%u,%u],", array->start, bytes);
    }
    json_close_list(out);
}

void details_finish(Details *details, const Outcome *outcome, const TimingResult *timed, BlockDemand demand,
                    const Listener *listener) {
    const Launch *launch = details->launch;
    const Machine *machine = launch->machine;
    Text out = {0};
    text_printf(&out, "{\"kernel\":");
    json_append_string(&out, launch_kernel(launch)->name);
    text_printf(&out,
                ",\"block\":%" PRIu64 ",\"blocks\":%" PRIu64
                ",\"threads\":%u,\"banks\":%u,\"bankLanes\":%u,\"isCutShort\":%s",
                details->steps.watch.first_block, launch->block_count, launch->thread_count,
                machine->shared.banks, machine->shared.lanes_per_pass,
                details->steps.is_cut_short ? "true" : "false");
    put_statements(&out, launch, outcome, timed);
    put_shared_arrays(&out, launch);
    put_timeline(&out, details);
    put_curve(&out, "byRegisters", machine, demand, false);
    put_curve(&out, "byThreads", machine, demand, true);
    text_printf(&out, ",\n\"steps\":[");
    steps_finish(&details->steps, &out);
    json_close_list(&out);
    text_printf(&out, "},\n");
    if (listener->attach) listener->attach(listener->context, ATTACHMENT_DETAILS, out.bytes, out.length);
    text_release(&out);
    free(details->spans.items);
    free(details->latest_spans);
    free(details->first_statements);
    free(details);
}
