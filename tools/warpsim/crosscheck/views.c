// A crosscheck as text and as JSON.
#include "tools/warpsim/crosscheck/crosscheck.h"
#include "tools/warpsim/text/layout.h"
#include "tools/warpsim/text/sections.h"

#include <math.h>

static void error_cell(Table *table, double simulated, double measured, int decimals) {
    table_cell(table, "%+.*f%%", decimals,
               measured > 0    ? 100 * (simulated / measured - 1)
               : simulated > 0 ? 100
                               : 0);
}

static void kernel_row(Table *table, const Crosscheck *crosscheck, const Rows *rows, const Row *row) {
    bool is_alone = (row == rows->items || row[-1].subject != row->subject) &&
                    (row + 1 == rows->items + rows->count || row[1].subject != row->subject);
    table_text(table, crosscheck->subjects.count > 1 && is_alone ? row->subject : row->kernel);
    table_text(table, row->launches > 1 ? counted(row->launches).text : "");
    table_cell(table, "%.4g", row->time_us);
    table_text(table, percent(ratio(row->slowest_us - row->fastest_us, row->time_us)).text);
    table_text(table, grouped(round(row->cycles)).text);
    table_text(table, grouped(row->simulated_cycles).text);
    error_cell(table, row->simulated_cycles, row->cycles, 0);
    if (row->is_profiled)
        error_cell(table, row->simulated_sectors, row->sectors, 1);
    else
        table_text(table, "");
    table_cell(table, "%.0f/%u", row->registers, row->first->registers_per_thread);
    table_cell(table, "%.0f/%u", row->blocks_per_sm, row->first->occupancy.blocks_per_sm);
    table_end_row(table);
}

static void show_kernels(const Crosscheck *crosscheck, const Rows *rows, Text *out) {
    static const char *const HEADINGS[] = {"Kernel",    "Times", "us",      "Spread", "Cycles",
                                           "Simulated", "Error", "Sectors", "Regs",   "Blocks"};
    Table table = {0};
    for (size_t i = 0; i < COUNT_OF(HEADINGS); i++) table_text(&table, HEADINGS[i]);
    table_end_row(&table);
    FOR_EACH (row, *rows) kernel_row(&table, crosscheck, rows, row);
    table_finish(&table, "cr", out);
    char *legend = format_string(
        "Time is the median of %d runs between events, after a warm-up, with %s caches. %s Registers, and "
        "blocks per SM, are the device's and then the simulator's.",
        TIMED_RUNS, recorded_string(crosscheck->recording, "caches"),
        rows->items->is_profiled
            ? "Cycles, and the error in global sectors, are by Nsight Compute."
            : "Cycles are worked out from it, so they include the events' own few microseconds.");
    text_printf(out, "  ");
    append_wrapped(out, legend, 2);
    free(legend);
}

static void score_row(Table *table, const Rows *rows, const CostTable *cost) {
    Score score = score_model(rows, cost);
    table_cell(table, "%s%s", cost ? "warp-ops, " : "simulated cycles", cost ? cost->name : "");
    table_cell(table, "%.1f%%", 100 * score.mean_error);
    table_cell(table, "%.2fx", score.worst_factor);
    table_cell(table, "%.2f", score.rank_correlation);
    table_end_row(table);
}

static void show_models(const Crosscheck *crosscheck, const Rows *rows, Text *out) {
    static const char *const HEADINGS[] = {"Model of the measured time", "Mean error", "Worst",
                                           "Rank correlation"};
    Table table = {0};
    for (size_t i = 0; i < COUNT_OF(HEADINGS); i++) table_text(&table, HEADINGS[i]);
    table_end_row(&table);
    score_row(&table, rows, NULL);
    FOR_EACH (cost, crosscheck->costs) score_row(&table, rows, cost);
    text_printf(out, "\n");
    table_finish(&table, "lr", out);
    text_printf(out, "  Over %zu kernels. Warp-ops are given the one scale that fits them best.\n",
                rows->count);
}

static void show_data(const Crosscheck *crosscheck, Text *out) {
    uint64_t bytes = 0, near = 0;
    bool differs = false, has_gaps = false;
    FOR_EACH (subject, crosscheck->subjects) {
        bytes += subject->bytes_compared;
        near += subject->values_near;
        FOR_EACH (finding, subject->findings)
            *(finding->kind == FINDING_WRONG_RESULT ? &differs : &has_gaps) = true;
    }
    if (!crosscheck->compares_data)
        text_printf(out, "\nData was not compared.\n");
    else if (differs)
        text_printf(out, "\nThe data differs.\n");
    else
        text_printf(out, "\nThe data agrees%s: %s bytes, %s", has_gaps ? " where it can be compared" : "",
                    counted(bytes).text, near ? "" : "exactly.\n");
    if (crosscheck->compares_data && !differs && near)
        text_printf(out, "with %s floats that differ by at most %g of their size.\n", counted(near).text,
                    crosscheck->tolerance);
    FOR_EACH (subject, crosscheck->subjects) {
        if (subject->findings.count) text_printf(out, "\nIn %s:\n", subject->name);
        View view = {&(Report){.findings = subject->findings}, .out = out};
        show_findings(&view);
        sources_release(&view.sources);
    }
}

void crosscheck_to_text(const Crosscheck *crosscheck, const Rows *rows, Text *out) {
    Text text = {0};
    text_printf(&text, "%s%s%s, against the machine %s\n\n", crosscheck->gpu ? "" : "A recording of ",
                recorded_string(crosscheck->recording, "device"),
                cJSON_IsTrue(json_member(crosscheck->recording, "hardware"))
                    ? ""
                    : " (warpsim's own driver, not hardware)",
                crosscheck->subjects.items->settings.machine.name);
    if (rows->count) show_kernels(crosscheck, rows, &text);
    if (rows->count > 2) show_models(crosscheck, rows, &text);
    show_data(crosscheck, &text);
    append_printable(out, text_string(&text));
    text_release(&text);
}

static cJSON *row_to_json(const Crosscheck *crosscheck, const Row *row) {
    cJSON *object = cJSON_CreateObject();
    cJSON_AddStringToObject(object, "target", row->subject);
    cJSON_AddStringToObject(object, "kernel", row->kernel);
#define NUMBER(name) cJSON_AddNumberToObject(object, #name, (double)row->name)
    NUMBER(launches), NUMBER(time_us), NUMBER(fastest_us), NUMBER(slowest_us), NUMBER(cycles),
        NUMBER(simulated_cycles), NUMBER(registers), NUMBER(blocks_per_sm);
    if (row->is_profiled)
        NUMBER(sectors), NUMBER(simulated_sectors), NUMBER(instructions), NUMBER(simulated_instructions);
#undef NUMBER
    cJSON_AddNumberToObject(object, "simulated_registers", row->first->registers_per_thread);
    cJSON_AddNumberToObject(object, "simulated_blocks_per_sm", row->first->occupancy.blocks_per_sm);
    cJSON *ops = cJSON_AddObjectToObject(object, "warp_ops");
    FOR_EACH (cost, crosscheck->costs) cJSON_AddNumberToObject(ops, cost->name, warp_ops_under(row, cost));
    return object;
}

static void add_score(cJSON *models, const Rows *rows, const CostTable *cost) {
    Score score = score_model(rows, cost);
    cJSON *object = cJSON_AddObjectToObject(models, cost ? cost->name : "cycles");
    cJSON_AddNumberToObject(object, "mean_error", score.mean_error);
    cJSON_AddNumberToObject(object, "worst_factor", score.worst_factor);
    cJSON_AddNumberToObject(object, "rank_correlation", score.rank_correlation);
}

void crosscheck_to_json(const Crosscheck *crosscheck, const Rows *rows, Text *out) {
    enum { CROSSCHECK_SCHEMA = 1 };
    cJSON *root = cJSON_CreateObject();
    cJSON_AddNumberToObject(root, "schema", CROSSCHECK_SCHEMA);
    cJSON_AddStringToObject(root, "gpu", crosscheck->subjects.items->settings.machine.name);
    cJSON_AddStringToObject(root, "device", recorded_string(crosscheck->recording, "device"));
    cJSON_AddBoolToObject(root, "hardware", cJSON_IsTrue(json_member(crosscheck->recording, "hardware")));
    cJSON_AddStringToObject(root, "caches", recorded_string(crosscheck->recording, "caches"));
    cJSON *kernels = cJSON_AddArrayToObject(root, "kernels"),
          *models = cJSON_AddObjectToObject(root, "models"),
          *findings = cJSON_AddArrayToObject(root, "findings");
    FOR_EACH (row, *rows) cJSON_AddItemToArray(kernels, row_to_json(crosscheck, row));
    add_score(models, rows, NULL);
    FOR_EACH (cost, crosscheck->costs) add_score(models, rows, cost);
    FOR_EACH (subject, crosscheck->subjects) {
        FOR_EACH (finding, subject->findings) {
            cJSON *object = cJSON_CreateObject();
            cJSON_AddStringToObject(object, "kind", finding_kind_name(finding->kind));
            cJSON_AddStringToObject(object, "severity", severity_name(finding->severity));
            cJSON_AddStringToObject(object, "target", subject->name);
            cJSON_AddStringToObject(object, "message", finding->message);
            cJSON_AddItemToArray(findings, object);
        }
    }
    json_append_tree(out, root);
    cJSON_Delete(root);
}
