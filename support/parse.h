// Numbers and words as users type them. Each parser takes the whole text, with no spaces around it.
#pragma once

#include "support/error.h"

// Decimal, or hexadecimal after 0x.
bool parse_whole(const char *text, uint64_t least, uint64_t most, uint64_t *value, Error *error);
bool parse_u32(const char *text, uint32_t least, uint32_t most, uint32_t *value, Error *error);
bool parse_real(const char *text, double least, double most, double *value, Error *error);
// One of a NULL-ended list of words.
bool parse_choice(const char *text, const char *const *choices, unsigned *index, Error *error);
// FROM-TO, or one number for both.
bool parse_interval(const char *text, uint32_t least, uint32_t *first, uint32_t *last, Error *error);
