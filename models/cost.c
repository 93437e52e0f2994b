// Reads a cost table's JSON. A class that `weights` does not list gets `default`, or 0 without that.
#include "models/cost.h"

#include "models/model_file.h"

extern const EmbeddedFile BUILT_IN_COSTS[];

enum { COST_SCHEMA = 1 };
static const double HEAVIEST = 1e9;

static bool read_weight(const JsonFile *file, const cJSON *value, double *weight, Error *error) {
    if (!value) return true;
    if (!cJSON_IsNumber(value) || value->valuedouble < 0 || value->valuedouble > HEAVIEST)
        return json_fail(error, file, value, "a weight is a number from 0 to %.0f", HEAVIEST);
    *weight = value->valuedouble;
    return true;
}

static bool read_table(CostTable *table, const JsonFile *file, Error *error) {
    static const char *const KEYS[] = {"schema", "notes", "default", "weights", NULL};
#define X(name, text) text,
    static const char *const CLASSES[] = { INSTRUCTION_CLASSES(X) NULL };
#undef X
    const cJSON *weights = json_member(file->root, "weights");
    double unlisted = 0;
    if (!json_check_schema(file, COST_SCHEMA, error) || !json_check_keys(file, file->root, KEYS, error) ||
        !read_weight(file, json_member(file->root, "default"), &unlisted, error) ||
        (weights && !json_check_keys(file, weights, CLASSES, error)))
        return false;
    for (size_t i = 0; i < CLASS_COUNT; i++) {
        table->weights[i] = unlisted;
        if (!read_weight(file, json_member(weights, CLASSES[i]), &table->weights[i], error)) return false;
    }
    return true;
}

bool cost_table_load(CostTable *table, const char *name, Error *error) {
    JsonFile file;
    *table = (CostTable){0};
    model_short_name(table->name, sizeof table->name, name);
    bool ok =
        model_file_read(&file, name, BUILT_IN_COSTS, "cost table", error) && read_table(table, &file, error);
    json_release(&file);
    return ok;
}
