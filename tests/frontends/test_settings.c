#include "harness/suite.h"
#include "frontends/library/settings.h"

START_TEST(options_become_settings) {
    Settings settings;
    Error error;
    ck_assert(settings_from_json(
        &settings,
        "{\"set\": {\"sm.count\": 2}, \"gpu\": \"h100\", \"barriers\": \"relaxed\", \"lines\": "
        "\"a.cu:13-20\","
        " \"cost\": \"test-add-barrier\", \"registers\": 11, \"jobs\": 3, \"timeout\": 0.5}",
        &error));
    ck_assert_str_eq(settings.machine.name, "h100");
    ck_assert_uint_eq(settings.machine.sm.count, 2);
    ck_assert_str_eq(settings.lines_file, "a.cu");
    ck_assert_str_eq(settings.cost.name, "test-add-barrier");
    ck_assert(settings.first_line == 13 && settings.last_line == 20 && settings.barriers == BARRIERS_RELAXED);
    ck_assert(settings.registers == 11 && settings.jobs == 3 && settings.timeout_seconds == 0.5);
}
END_TEST

START_TEST(the_environment_chooses_the_default_machine) {
    Settings settings;
    Error error;
    unsetenv("WARPSIM_GPU");
    ck_assert(settings_from_json(&settings, NULL, &error));
    ck_assert_str_eq(settings.machine.name, "g80");
    setenv("WARPSIM_GPU", "h100", true);
    ck_assert(settings_from_json(&settings, "{}", &error));
    ck_assert_str_eq(settings.machine.name, "h100");
    ck_assert(settings_from_json(&settings, "{\"gpu\": \"g80\"}", &error));
    ck_assert_str_eq(settings.machine.name, "g80");
}
END_TEST

START_TEST(a_bad_option_is_shown_in_place) {
    static const char *const CASES[][2] = {
        {"{\"gpus\": 1}", "options:1:2: error: unknown key \"gpus\"; did you mean \"gpu\"?"},
        {"{\"lines\": \"20-13\"}", "options:1:11: error: expected [FILE:]FROM-TO"},
        {"{\"jobs\": 1.5}", "options:1:10: error: expected a whole number"},
        {"{\"jobs\": null}", "options:1:10: error: expected a string or a number"},
        {"{\"set\": [\"sm.count=1\", \"sm.x=1\"]}", "options:1:24: error: unknown machine field"},
        {"{\"set\": \"sm.threads=33\"}", "not a whole number of 32-thread warps"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Settings settings;
        Error error;
        ck_assert(!settings_from_json(&settings, CASES[i][0], &error));
        assert_contains(error.message, CASES[i][1]);
    }
}
END_TEST

TEST_MAIN(options_become_settings, the_environment_chooses_the_default_machine,
          a_bad_option_is_shown_in_place)
