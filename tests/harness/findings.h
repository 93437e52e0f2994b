// The findings of a JSON report.
#pragma once

#include "harness/command.h"
#include "harness/scratch.h"

#include <string.h>

// "race error;leak warning;", leaving out the note on instructions that are newer than the machine.
static inline const char *findings_in(const cJSON *report, const char *key) {
    Text all = {0};
    FOR_EACH_JSON (finding, json_at(report, key))
        if (strcmp(string_at(finding, "kind"), "newer-instruction") != 0)
            text_printf(&all, "%s %s;", string_at(finding, "kind"), string_at(finding, "severity"));
    return keep_for_test(text_take(&all));
}

// Runs `warpsim run` with these arguments, expects the status, and gives its report.
PRINTF_LIKE(2) static inline const cJSON *run_for_report(int status, const char *format, ...) {
    Text arguments = {0};
    va_list list;
    va_start(list, format);
    text_vprintf(&arguments, format, list);
    va_end(list);
    expect_status(status, shell("warpsim run --json r.json %s", keep_for_test(text_take(&arguments))));
    return scratch_json("r.json");
}
