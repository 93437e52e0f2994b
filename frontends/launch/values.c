#include "frontends/launch/values.h"

#include <string.h>

bool values_create(Values *values, const ElementType *type, size_t count, Error *error) {
    *values = (Values){type, count, calloc(MAX(count, 1), type->bytes)};
    return values->bytes || fail(error, "this computer has no room for %zu values of %s", count, type->name);
}

size_t list_length(const char *text) {
    size_t length = 1;
    for (; *text; text++) length += *text == ',';
    return length;
}

// SplitMix64, so that "random" is the same on every run and every host.
static uint64_t next_random(uint64_t *state) {
    uint64_t bits = *state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

static char *trim(char *text) {
    size_t length = strlen(text);
    while (length && text[length - 1] == ' ') text[--length] = '\0';
    return text + strspn(text, " ");
}

static bool fill_from_list(Values *values, const char *text, Error *error) {
    size_t given = list_length(text);
    if (given != 1 && given != values->count)
        return fail(error, "%zu values are given for %zu element%s; give one for each, or one for all", given,
                    values->count, plural(values->count));
    char *copy = copy_string(text), *rest = copy;
    bool ok = true;
    for (size_t i = 0; ok && i < given; i++)
        ok = element_parse(values->type, trim(strsep(&rest, ",")), values_at(values, i), error);
    free(copy);
    for (size_t i = given; i < values->count; i++)
        memcpy(values_at(values, i), values->bytes, values->type->bytes);
    if (ok) return true;
    Suggestion suggestion = {.typed = text};
    suggestion_offer(&suggestion, "iota");
    suggestion_offer(&suggestion, "random");
    if (suggestion.best) error_append(error, "; did you mean %s?", suggestion.best);
    return false;
}

bool values_fill(Values *values, const char *text, const Option *option, uint64_t seed, Error *error) {
    if (*text == '@') {
        char *path = option_path(option, text + 1);
        bool ok = values_read_file(values, path, error);
        free(path);
        return ok;
    }
    if (strcmp(text, "iota") == 0)
        for (size_t i = 0; i < values->count; i++) element_from_whole(values->type, i, values_at(values, i));
    else if (strcmp(text, "random") == 0)
        for (size_t i = 0; i < values->count; i++)
            element_from_random(values->type, next_random(&seed), values_at(values, i));
    else
        return fill_from_list(values, text, error);
    return true;
}
