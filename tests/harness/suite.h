// Turns a file's Check tests into a program: end the file with TEST_MAIN(first, second, ...).
#pragma once

#include <check.h>
#include <stddef.h>

#undef fail // Check's old name for ck_abort; support/error.h has its own

int run_tests(const char *name, const TTest *const *tests, size_t count);
// Ends the whole program as skipped, saying why. For use before the tests start.
_Noreturn void skip_tests(const char *reason);

#define RUN_TESTS(...)                                  \
    run_tests(__FILE__, (const TTest *[]){__VA_ARGS__}, \
              sizeof((const TTest *[]){__VA_ARGS__}) / sizeof(TTest *))
#define TEST_MAIN(...) \
    int main(void) { return RUN_TESTS(__VA_ARGS__); }

void assert_contains(const char *text, const char *part);
