// Writes JSON value by value, with no tree, so a document of any size can be streamed.
//
//     JsonWriter json = {.out = &text};
//     json_begin_object(&json, NULL);
//     json_put_whole(&json, "warps", 16);
//     json_end_object(&json);
//
// `key` names a member of an object. It is NULL for an item of an array, and for the root.
#pragma once

#include "support/text.h"

#include <cJSON.h>
#include <stdint.h>

typedef enum {
    JSON_SPACED,   // {"a": 1, "b": [2, 3]}
    JSON_COMPACT,  // {"a":1,"b":[2,3]}
    JSON_INDENTED, // a line for each member of the root and for each item of those; compact inside them
} JsonLayout;

typedef struct {
    Text *out; // never read, so it may be emptied between calls
    JsonLayout layout;
    bool needs_comma; // start with it set to add to an array that was begun elsewhere
    bool needs_line;
    unsigned indent, depth;
} JsonWriter;

void json_begin_object(JsonWriter *json, const char *key);
void json_end_object(JsonWriter *json);
void json_begin_array(JsonWriter *json, const char *key);
void json_end_array(JsonWriter *json);
// The next value starts a line, after this many spaces.
void json_new_line(JsonWriter *json, unsigned indent);

// Bytes that are not UTF-8 become U+FFFD, and NULL is the empty string.
void json_put_string(JsonWriter *json, const char *key, const char *value);
void json_put_whole(JsonWriter *json, const char *key, uint64_t value);
void json_put_signed(JsonWriter *json, const char *key, int64_t value);
// JSON has no infinity or NaN, so those are null.
void json_put_real(JsonWriter *json, const char *key, double value);
// value / 1000, with three decimals. Exact, and much faster than a real.
void json_put_thousandths(JsonWriter *json, const char *key, uint64_t value);
void json_put_flag(JsonWriter *json, const char *key, bool value);
// An array of whole numbers.
void json_put_wholes(JsonWriter *json, const char *key, const uint32_t *values, size_t count);
// Text that is JSON already: one value or, in an array, any number of them with commas between.
void json_put_raw(JsonWriter *json, const char *key, const char *text, size_t length);

// A whole document, indented.
void json_append_tree(Text *out, const cJSON *root);
