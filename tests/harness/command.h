// Runs warpsim as a user would. Everything returned lasts as long as the test.
#pragma once

#include "harness/scratch.h"
#include "support/json.h"

typedef struct {
    int status; // as the shell gives it: 128 + N after signal N
    const char *out, *err;
} Finished;

// A shell command, run in the test's scratch folder with no input, the built `warpsim` first on PATH,
// and $SOURCE naming the project's root: shell("warpsim run $SOURCE/examples/flat.json").
PRINTF_LIKE(1) Finished shell(const char *format, ...);
// Fails the test, showing what the command wrote, unless it ended with this status.
Finished expect_status(int status, Finished outcome);

// A JSON file in the scratch folder.
const cJSON *scratch_json(const char *name);
// These follow a path such as "launches.0.warp_ops". The last two fail the test if it leads nowhere.
const cJSON *json_at(const cJSON *root, const char *path);
double number_at(const cJSON *root, const char *path);
const char *string_at(const cJSON *root, const char *path);

// Put before a command, to give it 3 GB and 20 seconds of processor time. A sanitizer reserves far more.
#ifdef IS_SANITIZED
#define CAP_RESOURCES "ulimit -t 60; "
#else
#define CAP_RESOURCES "ulimit -v 3000000; ulimit -t 20; "
#endif
