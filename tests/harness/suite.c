#include "harness/suite.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { HANG_SECONDS = 300, SKIPPED_STATUS = 77 };

int run_tests(const char *name, const TTest *const *tests, size_t count) {
    Suite *suite = suite_create(name);
    for (size_t i = 0; i < count; i++) {
        TCase *group = tcase_create(tests[i]->name); // so that CK_RUN_CASE picks one test
        tcase_set_timeout(group, HANG_SECONDS);
        tcase_add_test(group, tests[i]);
        suite_add_tcase(suite, group);
    }
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed != 0;
}

void skip_tests(const char *reason) {
    printf("skipped: %s\n", reason);
    exit(SKIPPED_STATUS);
}

void assert_contains(const char *text, const char *part) {
    ck_assert_msg(text && strstr(text, part), "expected \"%.300s\" in:\n%.3000s", part,
                  text ? text : "(null)");
}
