// A file that is written as a run goes, and appears under its name only when it is whole.
#pragma once

#include "support/error.h"

#include <zlib.h>

// Zero is closed.
typedef struct {
    gzFile stream;
    char *path, *partial; // `partial` is NULL for a pipe or a device
    int cause;            // the errno of the first failure
} OutputFile;

bool output_file_open(OutputFile *file, const char *path, bool compresses, Error *error);
// A failure is kept for output_file_finish.
void output_file_write(OutputFile *file, const void *bytes, size_t length);
bool output_file_finish(OutputFile *file, Error *error);
// Does nothing to a file that is closed.
void output_file_abandon(OutputFile *file);
