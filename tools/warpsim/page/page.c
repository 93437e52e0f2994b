#include "tools/warpsim/page/page.h"

#include "support/embedded.h"
#include "support/json.h"
#include "tools/warpsim/text/sources.h"
#include "traces/report_json.h"
#include "traces/summary.h"

#include <stdlib.h>
#include <string.h>

extern const EmbeddedFile PAGE_FILES[];

enum { MOST_SOURCE_LINES = 20000 };

static const char *part_named(const char *name) {
    const EmbeddedFile *file = PAGE_FILES;
    while (strcmp(file->name, name) != 0) file++;
    return file->bytes;
}

// JSON has '<' only in strings, where an escape means the same and can end no element.
static void append_inert(Text *out, const char *json) {
    for (size_t length; *json; json += length + (json[length] == '<')) {
        length = strcspn(json, "<");
        text_append(out, json, length);
        if (json[length]) text_printf(out, "\\u003c");
    }
}

// A page cannot import from itself, so its modules are joined into one, without their imports.
static void append_module(Text *out, const char *code) {
    for (size_t length; *code; code += length) {
        length = strcspn(code, "\n") + 1;
        if (!starts_with(code, "import ")) text_append(out, code, length);
    }
}

static void append_page(Text *out, const char *json, const char *const *modules) {
    const char *rest = part_named("page.html");
    for (const char *mark; (mark = strstr(rest, "@@")); rest = strstr(mark + 2, "@@") + 2) {
        text_append(out, rest, (size_t)(mark - rest));
        if (starts_with(mark, "@@style")) text_printf(out, "%s", part_named("page.css"));
        if (starts_with(mark, "@@data")) append_inert(out, json);
        for (const char *const *name = modules; starts_with(mark, "@@script") && *name; name++)
            append_module(out, part_named(*name));
    }
    text_printf(out, "%s", rest);
}

static void append_source(Text *json, Sources *sources, NameMap *written, const char *path) {
    if (!path || names_find(written, path, strlen(path))) return;
    names_set(written, path, strlen(path), json);
    text_append(json, "[", 1);
    json_append_string(json, path);
    text_append(json, ",[", 2);
    const char *line;
    for (uint32_t number = 1; number <= MOST_SOURCE_LINES && (line = source_line(sources, path, number));
         number++) {
        json_append_string(json, line);
        text_append(json, ",", 1);
    }
    json_close_list(json);
    text_printf(json, "],\n");
}

// Each kernel's launches are summed into one, so that a page does not grow with their number.
static void append_run(Text *json, const Report *report) {
    Summaries kernels = summarise_by_kernel(report);
    Report summed = *report;
    summed.launches.items = NULL;
    summed.launches.count = summed.launches.capacity = summed.buffers.count = 0;
    text_printf(json, "{\"launchCounts\":[");
    FOR_EACH (kernel, kernels) {
        LaunchRecord record = *kernel->first;
        record.counts = kernel->counts;
        record.timing = kernel->timing;
        ARRAY_PUSH(summed.launches, record);
        text_printf(json, "%zu,", kernel->launches);
    }
    json_close_list(json);
    text_printf(json, ",\"report\":");
    report_to_json(&summed, json);
    text_printf(json, ",\"details\":[%s", text_string(&report->details));
    json_close_list(json);

    Sources sources = {.beside = report->source};
    NameMap written = {0};
    text_printf(json, ",\"sources\":[");
    FOR_EACH (launch, summed.launches)
        FOR_EACH (line, launch->counts.lines) append_source(json, &sources, &written, line->file);
    FOR_EACH (finding, report->findings) {
        append_source(json, &sources, &written, finding->file);
        append_source(json, &sources, &written, finding->other_file);
    }
    json_close_list(json);
    text_printf(json, "},");
    names_release(&written);
    sources_release(&sources);
    free(summed.launches.items);
    summaries_release(&kernels);
}

void reports_to_page(const Report *reports, size_t count, Text *out) {
    static const char *const MODULES[] = {
        "dom.js",     "charts.js", "data.js",    "summary.js", "source.js", "warps.js", "timeline.js",
        "history.js", "memory.js", "stepper.js", "limits.js",  "report.js", NULL};
    Text json = {0};
    text_printf(&json, "[");
    for (size_t i = 0; i < count; i++) append_run(&json, &reports[i]);
    json_close_list(&json);
    append_page(out, json.bytes, MODULES);
    text_release(&json);
}

void tuning_to_page(const char *json, Text *out) {
    append_page(out, json, (const char *const[]){"dom.js", "charts.js", "tuning.js", NULL});
}
