#include "support/parse.h"

#include "support/alloc.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

bool parse_whole(const char *text, uint64_t least, uint64_t most, uint64_t *value, Error *error) {
    char *end = NULL;
    errno = 0;
    *value = strtoull(text, &end, starts_with(text, "0x") || starts_with(text, "0X") ? 16 : 10);
    if (isdigit((unsigned char)*text) && !*end && !errno && *value >= least && *value <= most) return true;
    return fail(error, "expected a whole number from %" PRIu64 " to %" PRIu64 ", not \"%s\"", least, most,
                text);
}

bool parse_u32(const char *text, uint32_t least, uint32_t most, uint32_t *value, Error *error) {
    uint64_t wide = 0;
    if (!parse_whole(text, least, most, &wide, error)) return false;
    *value = (uint32_t)wide;
    return true;
}

bool parse_real(const char *text, double least, double most, double *value, Error *error) {
    char *end = NULL;
    *value = strtod_l(text, &end, plain_locale());
    if (end > text && !*end && *value >= least && *value <= most) return true;
    return fail(error, "expected a number from %.10g to %.10g, not \"%s\"", least, most, text);
}

bool parse_choice(const char *text, const char *const *choices, unsigned *index, Error *error) {
    for (*index = 0; choices[*index]; ++*index)
        if (strcmp(text, choices[*index]) == 0) return true;
    error_set(error, "expected %s", choices[0]);
    for (size_t i = 1; i < *index; i++)
        error_append(error, "%s%s", i + 1 < *index ? ", " : " or ", choices[i]);
    error_append(error, ", not \"%s\"", text);
    return false;
}

bool parse_interval(const char *text, uint32_t least, uint32_t *first, uint32_t *last, Error *error) {
    char *from = copy_string(text), *dash = strchr(from, '-');
    if (dash) *dash = '\0';
    bool ok = parse_u32(from, least, UINT32_MAX, first, error) &&
              parse_u32(dash ? dash + 1 : from, *first, UINT32_MAX, last, error);
    free(from);
    return ok || fail(error, "expected FROM-TO with %u <= FROM <= TO, such as 13-20", least);
}
