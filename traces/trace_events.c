#include "traces/trace_events.h"

#include "support/json.h"

#include <inttypes.h>
#include <stdlib.h>

enum { CHUNK_BYTES = 1 << 16 };
static const uint64_t MOST_BYTES = UINT64_C(2) << 30; // about as much as Perfetto opens

// A warp's latest span, which the next may lengthen.
typedef struct OpenSpan {
    Cycle start, end;
    StallReason reason;
    const Location *place; // NULL until the slot is used
    uint64_t block;
    uint32_t warp;
} OpenSpan;

static uint32_t slots_of(const Launch *launch) { return launch->machine->sm.threads / WARP_SIZE; }

static void send(TraceWriter *trace) {
    if (trace->listener->attach && trace->unsent.length)
        trace->listener->attach(trace->listener->context, ATTACHMENT_TRACE, trace->unsent.bytes,
                                trace->unsent.length);
    trace->bytes += trace->unsent.length;
    trace->unsent.length = 0;
}

// In whole nanoseconds, which is all that viewers keep: spans that met must still meet.
static uint64_t nanoseconds(const TraceWriter *trace, double cycle) {
    return (uint64_t)(((double)trace->launch->start_clock + cycle) * 1000 /
                      trace->launch->machine->clock_mhz);
}

static void put_times(TraceWriter *trace, uint32_t process, uint32_t thread, double start, double end) {
    uint64_t from = nanoseconds(trace, start), length = nanoseconds(trace, end) - from;
    text_printf(
        &trace->unsent,
        ",\n{\"ph\":\"X\",\"pid\":%u,\"tid\":%u,\"ts\":%" PRIu64 ".%03u,\"dur\":%" PRIu64 ".%03u,\"name\":",
        process, thread, from / 1000, (unsigned)(from % 1000), length / 1000, (unsigned)(length % 1000));
}

static void put_span(TraceWriter *trace, size_t index) {
    const OpenSpan *span = &trace->open[index];
    uint32_t slots = slots_of(trace->launch);
    if (!span->place || trace->bytes > MOST_BYTES) return;
    put_times(trace, (uint32_t)(index / slots + 1), (uint32_t)(index % slots + 1), (double)span->start,
              (double)span->end);
    text_printf(&trace->unsent,
                "\"%s\",\"args\":{\"block\":%" PRIu64 ",\"warp\":%u,\"cycles\":%" PRId64
                ",\"line\":%u,\"file\":",
                stall_key(span->reason), span->block, span->warp, span->end - span->start, span->place->line);
    json_append_string(&trace->unsent, base_name(span->place->file->path));
    text_append(&trace->unsent, "}}", 2);
    if (trace->unsent.length > CHUNK_BYTES) send(trace);
}

void trace_begin_launch(TraceWriter *trace, const Launch *launch, const Listener *listener,
                        RecordedPart part) {
    *trace = (TraceWriter){
        launch,
        listener,
        part,
        .bytes = trace->bytes,
        .is_full = trace->is_full,
        .open = allocate((size_t)launch->machine->sm.count * slots_of(launch), sizeof(OpenSpan))};
}

void trace_add_span(TraceWriter *trace, const WarpSpan *span) {
    const Warp *warp = span->warp;
    RecordedPart part = trace->part;
    uint64_t block = warp->block->index;
    if (span->sm < part.sms.first || span->sm > part.sms.last || block < part.blocks.first ||
        MIN(block, UINT32_MAX) > part.blocks.last)
        return;
    size_t index = (size_t)span->sm * slots_of(trace->launch) + warp->slot;
    OpenSpan *open = &trace->open[index];
    const Location *place =
        location_shown(span->function->body->statements[span->op->instruction->statement].location);
    if (open->place && open->place->line == place->line && open->reason == span->reason &&
        open->end == span->start && open->block == block) {
        open->end += span->cycles;
        return;
    }
    if (!open->place)
        text_printf(&trace->unsent,
                    ",\n{\"ph\":\"M\",\"pid\":%u,\"name\":\"process_name\",\"args\":{\"name\":\"SM "
                    "%u\"}},\n{\"ph\":\"M\",\"pid\":%u,\"tid\":%u,\"name\":\"thread_name\",\"args\":{"
                    "\"name\":\"warp slot %u\"}}",
                    span->sm + 1, span->sm, span->sm + 1, warp->slot + 1, warp->slot);
    put_span(trace, index);
    *open = (OpenSpan){span->start, span->start + span->cycles, span->reason, place, block, warp->index};
}

void trace_end_launch(TraceWriter *trace, const Timing *timing, Findings *findings) {
    for (size_t i = 0; i < (size_t)trace->launch->machine->sm.count * slots_of(trace->launch); i++)
        put_span(trace, i);
    put_times(trace, 0, 0, 0, timing->cycles);
    json_append_string(&trace->unsent, trace->launch->program->routines.items[0]->function->source_name);
    text_append(&trace->unsent, "}", 1);
    send(trace);
    text_release(&trace->unsent);
    free(trace->open);
    if (trace->bytes <= MOST_BYTES || trace->is_full) return;
    trace->is_full = true;
    ARRAY_PUSH(*findings, (Finding){FINDING_SAMPLED, SEVERITY_WARNING,
                                    .message = copy_string("the trace stops at 2 GB of events"),
                                    .fix = copy_string("Follow less, with --record-sm or --record-block.")});
}
