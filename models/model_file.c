// Built-in models are the JSON files of machines/ and costs/, embedded by the build, so they take the same
// path through the reader as a user's.
#include "models/model_file.h"

#include "support/alloc.h"

#include <stdio.h>
#include <string.h>

bool is_model_path(const char *name) { return strchr(name, '/') || ends_with(name, ".json"); }

static int stem_length(const char *name) {
    return (int)(strlen(name) - (ends_with(name, ".json") ? strlen(".json") : 0));
}

void model_short_name(char *out, size_t size, const char *name) {
    snprintf(out, size, "%.*s", stem_length(base_name(name)), base_name(name));
}

static bool refuse_name(const char *name, const EmbeddedFile *built_in, const char *what, Error *error) {
    Arena arena = {0};
    Text names = {0};
    Suggestion suggestion = {.typed = name};
    for (const EmbeddedFile *file = built_in; file->name; file++) {
        const char *stem = arena_string(&arena, file->name, (size_t)stem_length(file->name));
        suggestion_offer(&suggestion, stem);
        text_printf(&names, "%s, ", stem);
    }
    error_set_unknown(error, what, &suggestion);
    if (!suggestion.best) error_append(error, "; give %sor a .json file", text_string(&names));
    text_release(&names);
    arena_release(&arena);
    return false;
}

bool model_file_read(JsonFile *file, const char *name, const EmbeddedFile *built_in, const char *what,
                     Error *error) {
    *file = (JsonFile){0};
    if (is_model_path(name)) return json_read(file, name, error);
    for (const EmbeddedFile *known = built_in; known->name; known++)
        if (starts_with(known->name, name) && strcmp(known->name + strlen(name), ".json") == 0)
            return json_parse(file, known->name, known->bytes, error);
    return refuse_name(name, built_in, what, error);
}
