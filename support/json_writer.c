#include "support/json_writer.h"

#include <math.h>

enum { INDENTED_DEPTH = 2 };

static inline void append(JsonWriter *json, const char *text) { text_append(json->out, text, strlen(text)); }

// The bytes at the start that need no escape.
static size_t plain_length(const char *string) {
    size_t plain = 0;
    for (char c; (c = string[plain]) != '"' && c != '\\';) {
        size_t length = c >= ' ' && c <= '~' ? 1 : printable_length(string + plain);
        if (!length) break;
        plain += length;
    }
    return plain;
}

static void append_quoted(JsonWriter *json, const char *string) {
    append(json, "\"");
    while (*string) {
        size_t plain = plain_length(string);
        text_append(json->out, string, plain);
        string += plain;
        if (!*string) break;
        unsigned char byte = (unsigned char)*string++;
        if (byte == '"' || byte == '\\' || byte == '\n')
            text_printf(json->out, "\\%c", byte == '\n' ? 'n' : byte);
        else
            text_printf(json->out, "\\u%04x", byte < 0x80 ? byte : 0xfffd);
    }
    append(json, "\"");
}

static void append_line_start(JsonWriter *json, unsigned indent) {
    append(json, "\n");
    while (indent--) append(json, " ");
}

// Whether the innermost open object or array has a line for each of its values.
static bool is_indented(const JsonWriter *json) {
    return json->layout == JSON_INDENTED && json->depth && json->depth <= INDENTED_DEPTH;
}

// Writes all that comes before a value.
static void begin_value(JsonWriter *json, const char *key) {
    bool has_spaces = json->layout == JSON_SPACED || is_indented(json);
    if (is_indented(json)) json_new_line(json, 2 * json->depth);
    if (json->needs_comma) append(json, has_spaces && !json->needs_line ? ", " : ",");
    if (json->needs_line) append_line_start(json, json->indent);
    json->needs_comma = true;
    json->needs_line = false;
    if (!key) return;
    append_quoted(json, key);
    append(json, has_spaces ? ": " : ":");
}

static void begin_container(JsonWriter *json, const char *key, const char *opener) {
    begin_value(json, key);
    append(json, opener);
    json->needs_comma = false;
    json->depth++;
}

static void end_container(JsonWriter *json, const char *closer) {
    if (is_indented(json) && json->needs_comma) append_line_start(json, 2 * json->depth - 2);
    append(json, closer);
    json->needs_comma = true;
    if (!--json->depth && json->layout == JSON_INDENTED) append(json, "\n");
}

void json_begin_object(JsonWriter *json, const char *key) { begin_container(json, key, "{"); }
void json_end_object(JsonWriter *json) { end_container(json, "}"); }
void json_begin_array(JsonWriter *json, const char *key) { begin_container(json, key, "["); }
void json_end_array(JsonWriter *json) { end_container(json, "]"); }

void json_new_line(JsonWriter *json, unsigned indent) {
    json->needs_line = true;
    json->indent = indent;
}

void json_put_string(JsonWriter *json, const char *key, const char *value) {
    begin_value(json, key);
    append_quoted(json, value ? value : "");
}

void json_put_whole(JsonWriter *json, const char *key, uint64_t value) {
    begin_value(json, key);
    text_append_whole(json->out, value);
}

void json_put_signed(JsonWriter *json, const char *key, int64_t value) {
    begin_value(json, key);
    if (value < 0) append(json, "-");
    text_append_whole(json->out, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

void json_put_real(JsonWriter *json, const char *key, double value) {
    begin_value(json, key);
    if (isfinite(value))
        text_append_real(json->out, value);
    else
        append(json, "null");
}

void json_put_thousandths(JsonWriter *json, const char *key, uint64_t value) {
    json_put_whole(json, key, value / 1000);
    const char decimals[] = {'.', (char)('0' + value / 100 % 10), (char)('0' + value / 10 % 10),
                             (char)('0' + value % 10)};
    text_append(json->out, decimals, sizeof decimals);
}

void json_put_flag(JsonWriter *json, const char *key, bool value) {
    begin_value(json, key);
    append(json, value ? "true" : "false");
}

void json_put_wholes(JsonWriter *json, const char *key, const uint32_t *values, size_t count) {
    json_begin_array(json, key);
    for (size_t i = 0; i < count; i++) json_put_whole(json, NULL, values[i]);
    json_end_array(json);
}

void json_put_raw(JsonWriter *json, const char *key, const char *text, size_t length) {
    if (!length) return;
    begin_value(json, key);
    text_append(json->out, text, length);
}

static void put_tree(JsonWriter *json, const char *key, const cJSON *node) {
    if (cJSON_IsString(node)) {
        json_put_string(json, key, node->valuestring);
    } else if (cJSON_IsBool(node)) {
        json_put_flag(json, key, cJSON_IsTrue(node));
    } else if (cJSON_IsArray(node) || cJSON_IsObject(node)) {
        begin_container(json, key, cJSON_IsArray(node) ? "[" : "{");
        for (const cJSON *item = node->child; item; item = item->next) put_tree(json, item->string, item);
        end_container(json, cJSON_IsArray(node) ? "]" : "}");
    } else {
        json_put_real(json, key, cJSON_GetNumberValue(node)); // NaN for null
    }
}

void json_append_tree(Text *out, const cJSON *root) {
    put_tree(&(JsonWriter){out, .layout = JSON_INDENTED}, NULL, root);
}
