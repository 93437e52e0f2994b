#include "tools/warpsim/crosscheck/profiler.h"

#include "support/statistics.h"

enum { PROFILED_RUNS = 3 };

static const struct {
    const char *metric, *key;
} METRICS[] = {
    {"gpc__cycles_elapsed.max", "cycles"},
    {"smsp__inst_executed.sum", "instructions"},
    {"l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum", "load_sectors"},
    {"l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum", "store_sectors"},
    {"dram__bytes.sum", "dram_bytes"},
};

typedef ARRAY(double) Readings;

// A line of its CSV ends with "metric","unit","value".
static Readings read_metric(const char *output, const char *metric) {
    Readings readings = {0};
    char *quoted = format_string(",\"%s\",\"", metric);
    for (const char *at = output; (at = strstr(at, quoted)) && (at = strstr(at + strlen(quoted), "\",\""));) {
        double value = 0;
        for (at += strlen("\",\""); *at == ',' || (*at >= '0' && *at <= '9'); at++)
            value = *at == ',' ? value : 10 * value + (*at - '0');
        ARRAY_PUSH(readings, value);
    }
    free(quoted);
    return readings;
}

static bool run_profiler(const Words *captures, bool has_cold_caches, Text *output, Error *error) {
    Words command = {0};
    Text metrics = {0};
    for (size_t m = 0; m < COUNT_OF(METRICS); m++)
        text_printf(&metrics, "%s%s", m ? "," : "", METRICS[m].metric);
    char *self = own_executable();
    words_add(&command, "ncu", "--csv", "--print-units", "base", "--clock-control", "none", "--cache-control",
              has_cold_caches ? "all" : "none", "--metrics", metrics.bytes, self ? self : "warpsim",
              "replay");
    for (int run = 0; run < PROFILED_RUNS; run++) words_extend(&command, captures);
    Process process;
    bool ok = process_start(&process, &command, NULL, error);
    if (ok && process_finish(&process, output) != 0) {
        const char *cause = strstr(text_string(output), "ERROR");
        ok = fail(error, "Nsight Compute failed: %.*s", (int)strcspn(cause ? cause : "", "\n"),
                  cause ? cause : "");
    }
    free(self);
    text_release(&metrics);
    words_release(&command);
    return ok;
}

bool profile_captures(const Words *captures, cJSON *const *launch_lists, bool has_cold_caches, Error *error) {
    size_t total = 0;
    for (size_t c = 0; c < captures->count; c++) total += (size_t)cJSON_GetArraySize(launch_lists[c]);
    Text output = {0};
    bool ok = !total || run_profiler(captures, has_cold_caches, &output, error);
    for (size_t m = 0; ok && total && m < COUNT_OF(METRICS); m++) {
        Readings readings = read_metric(text_string(&output), METRICS[m].metric);
        ok = readings.count == PROFILED_RUNS * total ||
             fail(error, "Nsight Compute saw %zu launches, not %zu", readings.count, PROFILED_RUNS * total);
        for (size_t c = 0, next = 0; ok && readings.items && c < captures->count; c++) {
            for (cJSON *launch = launch_lists[c]->child; launch; launch = launch->next, next++) {
                double runs[PROFILED_RUNS];
                for (size_t run = 0; run < PROFILED_RUNS; run++)
                    runs[run] = readings.items[run * total + next];
                cJSON_AddNumberToObject(launch, METRICS[m].key, sort_for_median(runs, PROFILED_RUNS));
            }
        }
        free(readings.items);
    }
    text_release(&output);
    return ok;
}
