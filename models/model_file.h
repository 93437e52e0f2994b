// Finds a machine or a cost table, which is either built in or a file of the user's.
#pragma once

#include "support/embedded.h"
#include "support/json.h"

// A name with a slash, or that ends in .json, is a path. Any other is built in.
bool is_model_path(const char *name);
// `what` is the kind of model, for messages.
bool model_file_read(JsonFile *file, const char *name, const EmbeddedFile *built_in, const char *what,
                     Error *error);
// The name without its folder or .json.
void model_short_name(char *out, size_t size, const char *name);
