#include "tools/warpsim/run/suppress.h"

#include "support/file.h"
#include "support/parse.h"

#include <stdlib.h>
#include <string.h>

static bool parse_kind(const char *name, FindingKind *kind, Error *error) {
    Suggestion suggestion = {.typed = name};
    for (*kind = 0; *kind < FINDING_KIND_COUNT && strcmp(name, finding_kind_name(*kind)) != 0; ++*kind)
        suggestion_offer(&suggestion, finding_kind_name(*kind));
    return *kind < FINDING_KIND_COUNT || strcmp(name, "all") == 0 ||
           fail_unknown(error, "kind of finding", &suggestion);
}

bool suppressions_read(Suppressions *suppressions, const Options *options, Error *error) {
    FOR_EACH_OPTION (option, options, OPTION_SUPPRESS) {
        char *copy = copy_string(option->value), *rest = copy, *kind = strsep(&rest, ":"),
             *file = strsep(&rest, ":");
        Suppression suppression = {.file = file && *file ? copy_string(file) : NULL, .last_line = UINT32_MAX};
        bool ok = parse_kind(kind, &suppression.kind, error) &&
                  (!rest || parse_interval(rest, 1, &suppression.first_line, &suppression.last_line, error));
        ARRAY_PUSH(*suppressions, suppression);
        free(copy);
        if (!ok) return option_blame(option, error);
    }
    return true;
}

static bool covers(const Suppression *suppression, const char *file, uint32_t line) {
    return (!suppression->file || (file && is_same_path_end(file, suppression->file))) &&
           line >= suppression->first_line && line <= suppression->last_line;
}

bool is_suppressed(const Suppressions *suppressions, const Finding *finding) {
    FOR_EACH (each, *suppressions) {
        // A program may expect a launch to be refused, and go on. No other fatal finding can be left out.
        bool is_meant = finding->is_fatal
                            ? each->kind == finding->kind && each->kind == FINDING_LAUNCH_REFUSED
                            : each->kind == finding->kind || each->kind == FINDING_KIND_COUNT;
        if (is_meant && (covers(each, finding->file, finding->line) ||
                         covers(each, finding->other_file, finding->other_line)))
            return true;
    }
    return false;
}

void suppressions_release(Suppressions *suppressions) {
    FOR_EACH (each, *suppressions) free(each->file);
    free(suppressions->items);
}
