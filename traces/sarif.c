#include "traces/sarif.h"

#include "support/file.h"
#include "support/json_writer.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

// Review tools match paths that are relative to the repository, which is taken to be the working folder.
static char *uri_of(const char *path) {
    Text uri = {0};
    path = short_path(path);
    if (*path == '/') text_printf(&uri, "file://");
    for (const unsigned char *c = (const unsigned char *)path; *c; c++)
        text_printf(&uri, (*c < 128 && isalnum(*c)) || strchr("/-._~", *c) ? "%c" : "%%%02X", *c);
    return text_take(&uri);
}

static void put_location(JsonWriter *json, const char *key, const char *file, uint32_t line) {
    if (!file) return;
    char *uri = uri_of(file);
    json_begin_array(json, key);
    json_begin_object(json, NULL);
    json_begin_object(json, "physicalLocation");
    json_begin_object(json, "artifactLocation");
    json_put_string(json, "uri", uri);
    json_end_object(json);
    json_begin_object(json, "region");
    json_put_whole(json, "startLine", MAX(line, 1U));
    json_end_object(json);
    json_end_object(json);
    json_end_object(json);
    json_end_array(json);
    free(uri);
}

static void put_text(JsonWriter *json, const char *key, const char *text) {
    json_begin_object(json, key);
    json_put_string(json, "text", text);
    json_end_object(json);
}

static void put_result(JsonWriter *json, const Report *report, const Finding *finding) {
    char *text = format_string("%s.%s%s%s%s", finding->message, finding->explanation ? " " : "",
                               finding->explanation ? finding->explanation : "", finding->fix ? " " : "",
                               finding->fix ? finding->fix : "");
    json_begin_object(json, NULL);
    json_put_string(json, "ruleId", finding_kind_name(finding->kind));
    json_put_string(json, "level", severity_name(finding->severity));
    put_text(json, "message", text);
    // Code scanning drops a result with no place, so one about the whole run goes at the top of the program.
    put_location(json, "locations", finding->file ? finding->file : report->source, finding->line);
    put_location(json, "relatedLocations", finding->other_file, finding->other_line);
    if (finding->count) json_put_whole(json, "occurrenceCount", finding->count);
    json_end_object(json);
    free(text);
}

typedef struct {
    const char *title, *description, *help;
} Rule;

// A rule is a kind of finding. A kind that rules.def leaves out does not compile.
#define RULE(kind, title, description, help) RULE_OF_##kind,
enum {
#include "traces/rules.def"
};
#undef RULE
#define X(kind, name) RULE_OF_##kind,
static const uint8_t RULE_OF_KIND[] = {FINDING_KINDS(X)};
#undef X

#define RULE(kind, title, description, help) {title, description, help},
static const Rule RULES[] = {
#include "traces/rules.def"
};
#undef RULE

// Each is listed once.
static void put_rules(JsonWriter *json, const Findings *findings, bool is_listed[FINDING_KIND_COUNT]) {
    FOR_EACH (finding, *findings) {
        if (is_listed[finding->kind]) continue;
        is_listed[finding->kind] = true;
        json_begin_object(json, NULL);
        json_put_string(json, "id", finding_kind_name(finding->kind));
        const Rule *rule = &RULES[RULE_OF_KIND[finding->kind]];
        put_text(json, "shortDescription", rule->title);
        put_text(json, "fullDescription", rule->description);
        put_text(json, "help", rule->help);
        json_end_object(json);
    }
}

static void put_tool(JsonWriter *json, const Report *report, const char *version) {
    bool is_listed[FINDING_KIND_COUNT] = {0};
    json_begin_object(json, "tool");
    json_begin_object(json, "driver");
    json_put_string(json, "name", "warpsim");
    json_put_string(json, "version", version);
    json_begin_array(json, "rules");
    put_rules(json, &report->findings, is_listed);
    put_rules(json, &report->advice, is_listed);
    json_end_array(json);
    json_end_object(json);
    json_end_object(json);
}

void report_to_sarif(const Report *report, const char *version, Text *out) {
    JsonWriter json = {out, .layout = JSON_INDENTED};
    json_begin_object(&json, NULL);
    json_put_string(&json, "$schema", "https://json.schemastore.org/sarif-2.1.0.json");
    json_put_string(&json, "version", "2.1.0");
    json_begin_array(&json, "runs");
    json_begin_object(&json, NULL);
    put_tool(&json, report, version);
    json_begin_array(&json, "results");
    FOR_EACH (finding, report->findings) put_result(&json, report, finding);
    FOR_EACH (finding, report->advice) put_result(&json, report, finding);
    json_end_array(&json);
    json_end_object(&json);
    json_end_array(&json);
    json_end_object(&json);
}
