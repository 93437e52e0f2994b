#include "traces/sarif.h"

#include "support/file.h"
#include "support/json.h"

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

static void add_location(cJSON *result, const char *key, const char *file, uint32_t line) {
    if (!file) return;
    cJSON *location = cJSON_CreateObject(), *physical = cJSON_AddObjectToObject(location, "physicalLocation");
    char *uri = uri_of(file);
    cJSON_AddStringToObject(cJSON_AddObjectToObject(physical, "artifactLocation"), "uri", uri);
    if (line) cJSON_AddNumberToObject(cJSON_AddObjectToObject(physical, "region"), "startLine", line);
    cJSON_AddItemToArray(cJSON_AddArrayToObject(result, key), location);
    free(uri);
}

static cJSON *result_of(const Finding *finding) {
    cJSON *result = cJSON_CreateObject();
    char *text = format_string("%s.%s%s%s%s", finding->message, finding->explanation ? " " : "",
                               finding->explanation ? finding->explanation : "", finding->fix ? " " : "",
                               finding->fix ? finding->fix : "");
    cJSON_AddStringToObject(result, "ruleId", finding_kind_name(finding->kind));
    cJSON_AddStringToObject(result, "level", severity_name(finding->severity));
    cJSON_AddStringToObject(cJSON_AddObjectToObject(result, "message"), "text", text);
    add_location(result, "locations", finding->file, finding->line);
    add_location(result, "relatedLocations", finding->other_file, finding->other_line);
    if (finding->count) cJSON_AddNumberToObject(result, "occurrenceCount", (double)finding->count);
    free(text);
    return result;
}

void report_to_sarif(const Report *report, const char *version, Text *out) {
    cJSON *root = cJSON_CreateObject(), *run = cJSON_CreateObject();
    cJSON_AddStringToObject(root, "$schema", "https://json.schemastore.org/sarif-2.1.0.json");
    cJSON_AddStringToObject(root, "version", "2.1.0");
    cJSON_AddItemToArray(cJSON_AddArrayToObject(root, "runs"), run);
    cJSON *driver = cJSON_AddObjectToObject(cJSON_AddObjectToObject(run, "tool"), "driver");
    cJSON_AddStringToObject(driver, "name", "warpsim");
    cJSON_AddStringToObject(driver, "version", version);
    cJSON *rules = cJSON_AddArrayToObject(driver, "rules"), *results = cJSON_AddArrayToObject(run, "results");
    bool has_rule[FINDING_KIND_COUNT] = {0};
    for (const Findings *list = &report->findings; list;
         list = list == &report->findings ? &report->advice : NULL) {
        FOR_EACH (finding, *list) {
            cJSON_AddItemToArray(results, result_of(finding));
            if (has_rule[finding->kind]) continue;
            has_rule[finding->kind] = true;
            cJSON *rule = cJSON_CreateObject();
            cJSON_AddStringToObject(rule, "id", finding_kind_name(finding->kind));
            cJSON_AddItemToArray(rules, rule);
        }
    }
    json_append_tree(out, root);
    cJSON_Delete(root);
}
