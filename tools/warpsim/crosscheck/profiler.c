#include "tools/warpsim/crosscheck/profiler.h"

#include "support/statistics.h"

#include <math.h>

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

bool has_profiler(void) {
    char *path = find_program("ncu");
    bool is_found = path != NULL;
    free(path);
    return is_found;
}

// A count up to its closing quote, or NaN for anything else, such as n/a. Whatever the locale, what comes
// before three digits separates thousands, and a point or comma before fewer starts a fraction.
static double read_count(const char *at) {
    static const char DIGITS[] = "0123456789";
    double count = 0;
    size_t digits = strspn(at, DIGITS);
    if (!digits) return NAN;
    do {
        for (; digits; digits--) count = 10 * count + (*at++ - '0');
        if (*at == '"') return count;
        at += strcspn(at, "0123456789\"\n");
        digits = strspn(at, DIGITS);
    } while (digits == 3);
    return digits && digits < 3 && strchr(".,", at[-1]) && at[digits] == '"' ? count : NAN;
}

// A line of its CSV ends with "metric","unit","value".
static Readings read_metric(const char *output, const char *metric) {
    Readings readings = {0};
    char *quoted = format_string(",\"%s\",\"", metric);
    for (const char *at = output; (at = strstr(at, quoted)) && (at = strstr(at + strlen(quoted), "\",\""));)
        ARRAY_PUSH(readings, read_count(at += strlen("\",\"")));
    free(quoted);
    return readings;
}

// The replay's own error, or else the profiler's first, or else the last line that it wrote.
static bool explain_failure(const char *output, int status, Error *error) {
    const char *cause = NULL;
    for (const char *line = output; *(line += strspn(line, "\n")); line += strcspn(line, "\n")) cause = line;
    if (strstr(output, "ERROR")) cause = strstr(output, "ERROR");
    if (strstr(output, "warpsim: error: "))
        cause = strstr(output, "warpsim: error: ") + strlen("warpsim: error: ");
    if (!cause) return fail(error, "Nsight Compute failed, with exit status %d", status);
    return fail(error, "Nsight Compute failed: %.*s", (int)strcspn(cause, "\n"), cause);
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
    int status = ok ? process_finish(&process, output) : 0;
    if (status) ok = explain_failure(text_string(output), status, error);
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
    const char *unread = NULL;
    for (size_t m = 0; ok && total && m < COUNT_OF(METRICS); m++) {
        Readings readings = read_metric(text_string(&output), METRICS[m].metric);
        ok = readings.count == PROFILED_RUNS * total ||
             fail(error, "Nsight Compute saw %zu launches, not %zu", readings.count, PROFILED_RUNS * total);
        for (size_t c = 0, next = 0; ok && readings.items && c < captures->count; c++) {
            for (cJSON *launch = launch_lists[c]->child; launch; launch = launch->next, next++) {
                double runs[PROFILED_RUNS], sum = 0;
                for (size_t run = 0; run < PROFILED_RUNS; run++)
                    sum += runs[run] = readings.items[run * total + next];
                if (!isnan(sum))
                    cJSON_AddNumberToObject(launch, METRICS[m].key, sort_for_median(runs, PROFILED_RUNS));
                else if (!unread)
                    unread = METRICS[m].metric;
            }
        }
        free(readings.items);
    }
    text_release(&output);
    return ok && (!unread || fail(error, "Nsight Compute gave no number for %s", unread));
}
