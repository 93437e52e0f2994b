#include "harness/scratch.h"
#include "harness/suite.h"
#include "support/json_writer.h"

#include <math.h>

static const char *document_in(JsonLayout layout) {
    Text out = {0};
    JsonWriter json = {&out, .layout = layout};
    json_begin_object(&json, NULL);
    json_put_flag(&json, "a", true);
    json_begin_array(&json, "b");
    json_put_wholes(&json, NULL, (const uint32_t[]){1, 2}, 2);
    json_put_raw(&json, NULL, "", 0);
    json_put_raw(&json, NULL, "3", 1);
    json_end_array(&json);
    json_new_line(&json, 1);
    json_put_wholes(&json, "c", NULL, 0);
    json_end_object(&json);
    return keep_for_test(text_take(&out));
}

START_TEST(each_layout_has_its_own_spaces_and_lines) {
    ck_assert_str_eq(document_in(JSON_SPACED), "{\"a\": true, \"b\": [[1, 2], 3],\n \"c\": []}");
    ck_assert_str_eq(document_in(JSON_COMPACT), "{\"a\":true,\"b\":[[1,2],3],\n \"c\":[]}");
    ck_assert_str_eq(document_in(JSON_INDENTED),
                     "{\n  \"a\": true,\n  \"b\": [\n    [1,2],\n    3\n  ],\n  \"c\": []\n}\n");
}

START_TEST(numbers_keep_every_digit) {
    Text out = {0};
    JsonWriter json = {.out = &out};
    json_put_whole(&json, NULL, UINT64_MAX);
    json_put_signed(&json, NULL, INT64_MIN);
    json_put_real(&json, NULL, 0.1 + 0.2);
    json_put_real(&json, NULL, INFINITY);
    json_put_thousandths(&json, NULL, 12045);
    ck_assert_str_eq(keep_for_test(text_take(&out)),
                     "18446744073709551615, -9223372036854775808, 0.30000000000000004, null, 12.045");
}

START_TEST(strings_and_keys_are_escaped) {
    Text out = {0};
    json_put_string(&(JsonWriter){.out = &out}, "\"", "a\"\\\n\x1b\xc3\xa9\xff\xc3");
    ck_assert_str_eq(keep_for_test(text_take(&out)),
                     "\"\\\"\": \"a\\\"\\\\\\n\\u001b\xc3\xa9\\ufffd\\ufffd\"");
}

START_TEST(a_tree_reads_back_the_same) {
    cJSON *tree = cJSON_Parse("{\"a\": [1.5, null, false, {\"b\": \"c\"}], \"d\": {}}");
    Text out = {0};
    json_append_tree(&out, tree);
    cJSON *again = cJSON_Parse(keep_for_test(text_take(&out)));
    ck_assert(cJSON_Compare(tree, again, true));
    cJSON_Delete(tree);
    cJSON_Delete(again);
}

TEST_MAIN(each_layout_has_its_own_spaces_and_lines, numbers_keep_every_digit, strings_and_keys_are_escaped,
          a_tree_reads_back_the_same)
