// A function that can fail returns false or NULL and fills an Error; its caller decides what to do.
#pragma once

#include "support/text.h"

#include <stdint.h>

typedef struct {
    char message[2048]; // ready to show, one or more lines, with no final newline
} Error;

PRINTF_LIKE(2) void error_set(Error *error, const char *format, ...);
PRINTF_LIKE(2) void error_append(Error *error, const char *format, ...);
// "NAME:LINE:COLUMN: error: ...", then the line of `source` that holds `at`, and a caret.
__attribute__((format(printf, 5, 6))) void error_set_at(Error *error, const char *name, const char *source,
                                                        const char *at, const char *format, ...);

// Whether the message already starts with its place, as those of error_set_at and of compilers do.
bool error_is_located(const Error *error);
// `unknown WHAT "TYPED"`, with the suggestion if there is one.
void error_set_unknown(Error *error, const char *what, const Suggestion *suggestion);

// All are false, so that a function can `return fail(...)`.
#define fail(...) (error_set(__VA_ARGS__), false)
#define fail_at(...) (error_set_at(__VA_ARGS__), false)
#define fail_unknown(...) (error_set_unknown(__VA_ARGS__), false)
