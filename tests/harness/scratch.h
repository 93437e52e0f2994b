// Files for one test, in a folder of its own that is removed when the test's process ends.
#pragma once

#include <stddef.h>

// The strings last as long as the test.
const char *scratch_path(const char *name);
// Creates the file, and any folders that its name has. Returns its path.
const char *scratch_bytes(const char *name, const void *bytes, size_t length);
const char *scratch_file(const char *name, const char *text);
// A copy that lasts as long as the test. The original is freed.
const char *keep_for_test(char *string);
