#include "harness/command.h"

#include "harness/suite.h"
#include "support/alloc.h"
#include "support/file.h"

#include <string.h>
#include <sys/wait.h>

static ARRAY(JsonFile) documents;

static const char *contents_of(const char *path) {
    Text text = {0};
    Error error;
    ck_assert_msg(read_file(path, &text, &error), "%s", error.message);
    return keep_for_test(text_take(&text));
}

Finished shell(const char *format, ...) {
    setenv("SOURCE", SOURCE_DIR, true);
    setenv("BUILD", BUILD_DIR, true);
    setenv("SCRATCH", scratch_path(""), true);
    Text script = {0};
    text_printf(&script, "unset WARPSIM_GPU; PATH=\"$BUILD/bin:$PATH\"; cd \"$SCRATCH\" && (\n");
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&script, format, arguments);
    va_end(arguments);
    text_printf(&script, "\n) </dev/null >.out 2>.err");
    int status = system(text_string(&script));
    text_release(&script);
    return (Finished){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                      contents_of(scratch_path(".out")), contents_of(scratch_path(".err"))};
}

Finished expect_status(int status, Finished outcome) {
    ck_assert_msg(outcome.status == status, "status %d, not %d\n%.1500s\n%.2000s", outcome.status, status,
                  outcome.out, outcome.err);
    return outcome;
}

const cJSON *scratch_json(const char *name) {
    JsonFile file;
    Error error;
    ck_assert_msg(json_read(&file, scratch_path(name), &error), "%s", error.message);
    ARRAY_PUSH(documents, file);
    return file.root;
}

const cJSON *json_at(const cJSON *root, const char *path) {
    char *keys = copy_string(path), *rest = keys;
    for (const char *key; root && (key = strsep(&rest, "."));)
        root = cJSON_IsArray(root) ? cJSON_GetArrayItem(root, (int)strtol(key, NULL, 10))
                                   : json_member(root, key);
    free(keys);
    return root;
}

double number_at(const cJSON *root, const char *path) {
    ck_assert_msg(cJSON_IsNumber(json_at(root, path)), "no number at %s", path);
    return cJSON_GetNumberValue(json_at(root, path));
}

const char *string_at(const cJSON *root, const char *path) {
    ck_assert_msg(cJSON_IsString(json_at(root, path)), "no string at %s", path);
    return cJSON_GetStringValue(json_at(root, path));
}
