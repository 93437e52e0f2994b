// Files built into the program by warpsim_embed, in cmake/Embed.cmake.
#pragma once

#include <stddef.h>

// A list of these ends with a NULL name. A NUL follows each file's bytes.
typedef struct {
    const char *name, *bytes;
    size_t length;
} EmbeddedFile;
