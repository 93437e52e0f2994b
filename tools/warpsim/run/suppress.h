// --suppress: findings to leave out, by kind and place.
#pragma once

#include "frontends/library/options.h"
#include "sim/engine/finding.h"

typedef struct {
    FindingKind kind; // FINDING_KIND_COUNT for any
    char *file;       // the end of a path; NULL for any
    uint32_t first_line, last_line;
} Suppression;

typedef ARRAY(Suppression) Suppressions;

bool suppressions_read(Suppressions *suppressions, const Options *options, Error *error);
// What stopped a launch never is.
bool is_suppressed(const Suppressions *suppressions, const Finding *finding);
void suppressions_release(Suppressions *suppressions);
