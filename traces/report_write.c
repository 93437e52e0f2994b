// Writes the JSON directly: a tree of cJSON nodes for 10,000 launches would cost more than running them.
#include "traces/report_json.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

static void put(Text *out, const char *text) { text_append(out, text, strlen(text)); }

static bool has_just_opened(const Text *out) { return strchr("[{", out->bytes[out->length - 1]) != NULL; }

// Starts an item or a member, on a new line if `indent` is not NULL.
static void put_next(Text *out, const char *indent) {
    if (!has_just_opened(out)) put(out, indent ? "," : ", ");
    if (indent) put(out, indent);
}

static void put_key(Text *out, const char *key) {
    put(out, has_just_opened(out) ? "\"" : ", \"");
    put(out, key);
    put(out, "\": ");
}

static void put_whole(Text *out, const char *key, uint64_t value) {
    put_key(out, key);
    text_append_whole(out, value);
}

static void put_real(Text *out, const char *key, double value) {
    put_key(out, key);
    text_append_real(out, value);
}

static void put_string(Text *out, const char *key, const char *value) {
    put_key(out, key);
    json_append_string(out, value ? value : "");
}

static void put_flag(Text *out, const char *key, bool value) {
    put_key(out, key);
    put(out, value ? "true" : "false");
}

static void put_extent(Text *out, const char *key, const uint32_t extent[3]) {
    put_key(out, key);
    text_printf(out, "[%u, %u, %u]", extent[0], extent[1], extent[2]);
}

static void put_counts(Text *out, const Counts *counts, bool with_zeros) {
#define X(name)                                                                    \
    if (with_zeros || counts->name || &counts->name == &counts->warp_instructions) \
        put_whole(out, #name, counts->name);
    COUNTERS(X)
#undef X
    put_real(out, "warp_ops", counts->warp_ops);
}

static void put_stalls(Text *out, const Stalls *stalls) {
    if (!stalls_total(stalls)) return;
    put_key(out, "stalls");
    put(out, "{");
    for (StallReason reason = 0; reason < STALL_COUNT; reason++)
        if (stalls->cycles[reason]) put_whole(out, stall_key(reason), stalls->cycles[reason]);
    put(out, "}");
}

static void put_timing(Text *out, const Timing *timing) {
    put_real(out, "cycles", timing->cycles);
    put_real(out, "time_us", timing->time_us);
    put_flag(out, "sampled", timing->blocks_left_out > 0);
    put_real(out, "ipc", timing_ipc(timing));
    put_real(out, "achieved_occupancy", timing_occupancy(timing));
    put_real(out, "gigabytes_per_second", timing_rate(timing, timing->dram_bytes));
    put_real(out, "peak_gigabytes_per_second", timing_rate(timing, timing->peak_dram_bytes));
    put_real(out, "gflops", timing_rate(timing, timing->float_operations));
    put_real(out, "peak_gflops", timing_rate(timing, timing->peak_float_operations));
    put_real(out, "warp_cycles", timing->warp_cycles);
    put_stalls(out, &timing->stalls);
    char *bottleneck = timing_bottleneck(timing);
    put_string(out, "bottleneck", bottleneck);
    free(bottleneck);
    put(out, ",\n   \"utilisation\": {");
    for (TimedResource resource = 0; resource < RESOURCE_COUNT; resource++)
        put_real(out, resource_key(resource), timing_utilisation(timing, resource));
    put(out, "},\n   \"timing\": {");
#define X(name) put_real(out, #name, timing->name);
    TIMING_TOTALS(X)
#undef X
    put(out, "}");
}

static void put_occupancy(Text *out, const Occupancy *occupancy) {
    put(out, ",\n   \"occupancy\": {");
    put_whole(out, "blocks_per_sm", occupancy->blocks_per_sm);
    put_whole(out, "warps_per_sm", occupancy->warps_per_sm);
    put_whole(out, "max_warps_per_sm", occupancy->max_warps_per_sm);
    put_string(out, "limited_by", occupancy_limit_name(occupancy->limit));
    put(out, "}");
}

static void put_breakdowns(Text *out, const LaunchCounts *counts) {
    put(out, ",\n   \"mix\": {");
    for (InstructionClass i = 0; i < CLASS_COUNT; i++)
        if (counts->mix[i]) put_whole(out, class_name(i), counts->mix[i]);
    put(out, "},\n   \"warps\": [");
    FOR_EACH (warp, counts->warps) {
        put_next(out, "\n    {");
        put_whole(out, "warp", (uint64_t)(warp - counts->warps.items));
        put_real(out, "warp_ops", warp->warp_ops);
        put_whole(out, "barrier_arrivals", warp->barrier_arrivals);
        put_stalls(out, &warp->stalls);
        put(out, "}");
    }
    put(out, "],\n   \"lines\": [");
    FOR_EACH (line, counts->lines) {
        put_next(out, "\n    {");
        put_string(out, "file", line->file);
        put_whole(out, "line", line->line);
        put_counts(out, &line->counts, false);
        put_stalls(out, &line->stalls);
        put(out, "}");
    }
    put(out, "]");
}

static void put_lbdiv(Text *out, const BranchCounts *counts, uint32_t window) {
    text_printf(out, ", \"lbdiv%u\": {", window);
    put_real(out, "value", lbdiv(counts));
    put_string(out, "bucket", lbdiv_bucket(lbdiv(counts)));
    put(out, "}");
}

static void put_branches(Text *out, const LaunchCounts *counts, const char *key, bool are_loops) {
    text_printf(out, ",\n   \"%s\": [", key);
    FOR_EACH (branch, counts->branches) {
        if (are_loops != (branch->last_line > 0)) continue;
        put_next(out, "\n    {");
        put_string(out, "file", branch->file);
        put_whole(out, "line", branch->line);
        if (are_loops) put_whole(out, "last_line", branch->last_line);
        put_whole(out, "ptx_line", branch->ptx_line);
#define X(name) put_real(out, #name, branch->name);
        BRANCH_COUNTERS(X)
#undef X
        put_lbdiv(out, branch, counts->branch_window);
        put(out, "}");
    }
    put(out, "]");
}

static void put_metrics(Text *out, const Metrics *metrics) {
    put(out, ",\n   \"metrics\": {");
    put_real(out, "instructions", metrics->instructions);
    put_real(out, "regions", metrics->regions);
    put_real(out, "efficiency", metrics->efficiency);
    put_real(out, "utilization", metrics->utilization);
    put_flag(out, "bandwidth_bound", metrics->is_bandwidth_bound);
    put(out, "}");
}

static void put_launch(Text *out, const LaunchRecord *launch) {
    put_next(out, "\n  {");
    put_string(out, "kernel", launch->kernel);
    put_string(out, "mangled_name", launch->mangled_name);
    put_extent(out, "grid", launch->grid);
    put_extent(out, "block", launch->block);
    put_whole(out, "registers_per_thread", launch->registers_per_thread);
    put_flag(out, "registers_estimated", launch->register_source == REGISTERS_ESTIMATED);
    put_whole(out, "shared_bytes", launch->shared_bytes);
    put_flag(out, "completed", launch->completed);
    put_real(out, "host_seconds", round(launch->host_seconds * 1e9) / 1e9);
    put_counts(out, &launch->counts.total, true);
    if (launch->timing.cycles > 0) put_timing(out, &launch->timing);
    if (launch->lowered) put_string(out, "lowered", launch->lowered);
    put_occupancy(out, &launch->occupancy);
    put_metrics(out, &launch->metrics);
    put_breakdowns(out, &launch->counts);
    if (launch->counts.branch_window) {
        BranchCounts all = all_branches(&launch->counts);
        put_whole(out, "branch_window", launch->counts.branch_window);
        put_lbdiv(out, &all, launch->counts.branch_window);
        put_branches(out, &launch->counts, "branch_list", false);
        put_branches(out, &launch->counts, "loops", true);
    }
    put(out, "}");
}

static void put_finding(Text *out, const Finding *finding) {
    put_next(out, "\n  {");
    put_string(out, "kind", finding_kind_name(finding->kind));
    put_string(out, "severity", severity_name(finding->severity));
    put_flag(out, "fatal", finding->is_fatal);
    put_string(out, "file", finding->file);
    put_whole(out, "line", finding->line);
    put_string(out, "message", finding->message);
    if (finding->explanation) put_string(out, "explanation", finding->explanation);
    if (finding->fix) put_string(out, "cure", finding->fix);
    if (finding->kernel) put_string(out, "kernel", finding->kernel);
    if (finding->other_file) put_string(out, "other_file", finding->other_file);
    if (finding->other_line) put_whole(out, "other_line", finding->other_line);
    if (finding->blocks) put_whole(out, "first_block", finding->first_block);
    if (finding->blocks) put_whole(out, "blocks", finding->blocks);
    if (finding->count) put_whole(out, "count", finding->count);
    put(out, "}");
}

// What a JSON number cannot hold exactly, 64-bit integers, infinities and NaN, is written as a string.
static void put_buffer(Text *out, const PrintedBuffer *buffer) {
    bool is_wide_integer = buffer->type[0] != 'f' && ends_with(buffer->type, "64");
    put_next(out, "\n  {");
    put_whole(out, "argument", buffer->argument);
    put_string(out, "type", buffer->type);
    put(out, ", \"values\": [");
    for (const char *value = buffer->values; *value;) {
        size_t length = strcspn(value, " ");
        const char *quote = is_wide_integer || !isdigit((unsigned char)value[length - 1]) ? "\"" : "";
        put_next(out, NULL);
        put(out, quote);
        text_append(out, value, length);
        put(out, quote);
        value += length + (value[length] == ' ');
    }
    put(out, "]}");
}

void report_to_json(const Report *report, Text *out) {
    put(out, "{");
    put_whole(out, "schema", REPORT_SCHEMA);
#define X(name) \
    if (*report->name) put_string(out, #name, report->name);
    REPORT_LABELS(X)
#undef X
    put(out, ",\n \"launches\": [");
    FOR_EACH (launch, report->launches) put_launch(out, launch);
    put(out, "],\n \"buffers\": [");
    FOR_EACH (buffer, report->buffers) put_buffer(out, buffer);
    put(out, "],\n \"findings\": [");
    FOR_EACH (finding, report->findings) put_finding(out, finding);
    put(out, "],\n \"advice\": [");
    FOR_EACH (finding, report->advice) put_finding(out, finding);
    put(out, "]}\n");
}
