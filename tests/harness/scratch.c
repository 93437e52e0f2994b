#include "harness/scratch.h"

#include "harness/suite.h"
#include "support/alloc.h"
#include "support/file.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static Arena strings;
static char folder[] = BUILD_DIR "/tests/scratch-XXXXXX";
static bool has_folder;

static void remove_scratch(void) { remove_folder(folder); }

const char *keep_for_test(char *string) {
    const char *copy = arena_string(&strings, string, strlen(string));
    free(string);
    return copy;
}

const char *scratch_path(const char *name) {
    if (!has_folder) {
        ck_assert_ptr_nonnull(mkdtemp(folder));
        atexit(remove_scratch);
        has_folder = true;
    }
    return keep_for_test(format_string("%s/%s", folder, name));
}

const char *scratch_bytes(const char *name, const void *bytes, size_t length) {
    for (const char *slash = strchr(name, '/'); slash; slash = strchr(slash + 1, '/'))
        mkdir(scratch_path(keep_for_test(format_string("%.*s", (int)(slash - name), name))), 0777);
    const char *path = scratch_path(name);
    Error error;
    ck_assert_msg(write_file(path, bytes, length, &error), "%s", error.message);
    return path;
}

const char *scratch_file(const char *name, const char *text) {
    return scratch_bytes(name, text, strlen(text));
}
