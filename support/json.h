// Reads JSON with cJSON, and says where in the text a mistake is, whether of syntax or of meaning.
#pragma once

#include "support/error.h"

#include <cJSON.h>

// Zero is empty. Release it whether or not reading succeeds.
typedef struct {
    char *name, *text;
    cJSON *root; // always an object
} JsonFile;

bool json_parse(JsonFile *file, const char *name, const char *text, Error *error);
bool json_read(JsonFile *file, const char *path, Error *error);
void json_release(JsonFile *file);

// These put "NAME:LINE:COLUMN: error: " before the message in `error`, and the line and a caret after.
// Both return false, so that a function can `return json_blame(...)`.
bool json_blame(const JsonFile *file, const cJSON *value, Error *error);
bool json_blame_key(const JsonFile *file, const cJSON *member, Error *error);
#define json_fail(error, file, value, ...) \
    (error_set(error, __VA_ARGS__), json_blame(file, value, error), false)

uint32_t json_line_of(const JsonFile *file, const cJSON *value);

static inline const cJSON *json_member(const cJSON *object, const char *key) {
    return cJSON_GetObjectItemCaseSensitive(object, key);
}
static inline double json_number_or_zero(const cJSON *object, const char *key) {
    const cJSON *value = json_member(object, key);
    return cJSON_IsNumber(value) ? value->valuedouble : 0;
}
static inline const char *json_string_or_empty(const cJSON *object, const char *key) {
    const char *value = cJSON_GetStringValue(json_member(object, key));
    return value ? value : "";
}
#define FOR_EACH_JSON(item, parent) \
    for (const cJSON *(item) = (parent) ? (parent)->child : NULL; (item); (item) = (item)->next)

// Refuses a key that is given twice, and, unless `known` is NULL, one that is not in that NULL-ended list.
bool json_check_keys(const JsonFile *file, const cJSON *object, const char *const *known, Error *error);
// Refuses a "schema" other than 1 to `newest`. A file without one is taken to be of version 1.
bool json_check_schema(const JsonFile *file, int newest, Error *error);
// A string, number, true or false, as it would be typed on a command line. NULL for anything else.
char *json_scalar_text(const JsonFile *file, const cJSON *value);
