// `warpsim crosscheck` and `warpsim replay`.
#include "tools/warpsim/crosscheck/crosscheck.h"
#include "support/file.h"
#include "support/json_writer.h"
#include "support/parallel.h"
#include "support/parse.h"
#include "tools/warpsim/cli/run.h"

static const double DEFAULT_TOLERANCE = 1e-4;

typedef struct {
    const Invocation *invocation;
    Crosscheck crosscheck;
    JsonFile against;
    char *folder;
} Check;

static bool open_recording(Check *check, const char *path, Error *error) {
    JsonFile *file = &check->against;
    if (!json_read(file, path, error) || !json_check_schema(file, RECORDING_SCHEMA, error)) return false;
    if (!cJSON_IsObject(json_member(file->root, "targets")))
        return json_fail(error, file, file->root, "this is not a recording from crosscheck --record");
    Crosscheck *crosscheck = &check->crosscheck;
    crosscheck->recording = cJSON_Duplicate(file->root, true);
    crosscheck->compares_data &= cJSON_IsTrue(json_member(file->root, "data"));
    crosscheck->has_cold_caches = strcmp(json_string_or_empty(file->root, "caches"), "cold") == 0;
    return true;
}

static bool open_device(Crosscheck *crosscheck, Error *error) {
    const Gpu *gpu = crosscheck->gpu = gpu_open(error);
    if (!gpu) return false;
    cJSON *root = crosscheck->recording = cJSON_CreateObject();
    cJSON_AddNumberToObject(root, "schema", RECORDING_SCHEMA);
    cJSON_AddStringToObject(root, "device", gpu->name);
    cJSON_AddBoolToObject(root, "hardware", gpu->is_hardware);
    cJSON_AddNumberToObject(root, "driver", gpu->driver_version);
    cJSON_AddStringToObject(root, "caches", crosscheck->has_cold_caches ? "cold" : "warm");
    cJSON_AddBoolToObject(root, "data", crosscheck->keeps_data);
    cJSON_AddObjectToObject(root, "targets");
    return true;
}

static bool add_cost(Crosscheck *crosscheck, const char *name, Error *error) {
    CostTable cost;
    if (!cost_table_load(&cost, name, error)) return false;
    FOR_EACH (known, crosscheck->costs)
        if (strcmp(known->name, cost.name) == 0) return true;
    ARRAY_PUSH(crosscheck->costs, cost);
    return true;
}

static bool read_options(Check *check, Error *error) {
    const Options *options = &check->invocation->options;
    const Option *against = options_find(options, OPTION_AGAINST),
                 *tolerance = options_find(options, OPTION_TOLERANCE),
                 *caches = options_find(options, OPTION_CACHES);
    Crosscheck *crosscheck = &check->crosscheck;
    *crosscheck = (Crosscheck){.compares_data = !options_switch(options, OPTION_NO_DATA),
                               .has_cold_caches = !caches || strcmp(caches->value, "warm") != 0,
                               .tolerance = DEFAULT_TOLERANCE};
    crosscheck->keeps_data = crosscheck->compares_data && options_find(options, OPTION_RECORD);
    if (against && options_find(options, OPTION_RECORD))
        return fail(error, "--record needs a device, and --against takes its place; give one of them");
    if (tolerance && !parse_real(tolerance->value, 0, 1, &crosscheck->tolerance, error))
        return option_blame(tolerance, error);
    if (!add_cost(crosscheck, "instructions", error) || !add_cost(crosscheck, "test-add-barrier", error))
        return false;
    FOR_EACH_OPTION (cost, options, OPTION_COST)
        if (!add_cost(crosscheck, cost->value, error)) return option_blame(cost, error);
    FOR_EACH (target, check->invocation->operands)
        if (!check_outputs(options, (const char *[]){*target, against ? against->value : NULL, NULL}, error))
            return false;
    return against ? open_recording(check, against->value, error) : open_device(crosscheck, error);
}

// What a target's file says about its machine, barriers and lines is for teaching, not for this device.
static bool capture_target(const Check *check, const char *target, Subject *subject, Error *error) {
    Invocation invocation = *check->invocation;
    invocation.options = (Options){0};
    options_add(&invocation.options, OPTION_GPU, "h100");
    options_add(&invocation.options, OPTION_BARRIERS, "hardware");
    options_add(&invocation.options, OPTION_LINES, "all");
    FOR_EACH (option, check->invocation->options)
        if (option->id != OPTION_TOLERANCE && option->id != OPTION_JSON)
            options_add(&invocation.options, option->id, option->value);
    options_add(&invocation.options, OPTION_CAPTURE, subject->capture);
    Run run;
    bool ok = run_prepare(&run, target, &invocation, error);
    subject->settings = run.settings;
    run.settings.is_timed = run.settings.samples = run.settings.checks = false;
    run.is_quiet = true;
    ok = ok && run_perform(&run, error) && run_finish_attachments(&run, error);
    FOR_EACH (finding, run.report.findings)
        if (finding->is_fatal && finding->kind != FINDING_WRONG_RESULT && !run.report.launches.count)
            findings_add(&subject->findings, finding_copy(finding));
    run_release(&run);
    options_release(&invocation.options);
    return ok;
}

// A file's own name, unless another target has the same.
static const char *telling_name(const Check *check, const char *target) {
    FOR_EACH (other, check->invocation->operands)
        if (strcmp(*other, target) != 0 && strcmp(base_name(*other), base_name(target)) == 0) return target;
    return base_name(target);
}

static bool add_subject(Check *check, const char *target, Error *error) {
    Crosscheck *crosscheck = &check->crosscheck;
    const char *name = telling_name(check, target), *dot = strrchr(base_name(target), '.');
    Subject fresh = {format_string("%.*s", dot && dot > name ? (int)(dot - name) : (int)strlen(name), name),
                     .capture = format_string("%s/%zu", check->folder, crosscheck->subjects.count)};
    report_init(&fresh.predicted);
    ARRAY_PUSH(crosscheck->subjects, fresh);
    Subject *subject = &crosscheck->subjects.items[crosscheck->subjects.count - 1];
    cJSON *targets = cJSON_GetObjectItem(crosscheck->recording, "targets"),
          *known = cJSON_GetObjectItemCaseSensitive(targets, subject->name);
    if (crosscheck->gpu && known)
        return fail(error, "two targets are called %s; rename one, or check them apart", subject->name);
    if (!crosscheck->gpu && !known && check->invocation->operands.count == 1 &&
        cJSON_GetArraySize(targets) == 1)
        known = targets->child;
    subject->launches = crosscheck->gpu ? cJSON_AddArrayToObject(targets, subject->name) : known;
    if (!cJSON_IsArray(subject->launches))
        return fail(error, "the recording has nothing for %s", subject->name);
    return capture_target(check, target, subject, error) && replay_side_by_side(crosscheck, subject, error);
}

// The counters are an extra: without them the rest still stands.
static void profile(const Crosscheck *crosscheck) {
    char *profiler = find_program("ncu");
    Words captures = {0};
    ARRAY(cJSON *) lists = {0};
    FOR_EACH (subject, crosscheck->subjects) {
        if (!subject->is_complete) continue;
        words_add(&captures, subject->capture);
        ARRAY_PUSH(lists, subject->launches);
    }
    Error error;
    if (profiler && !profile_captures(&captures, lists.items, crosscheck->has_cold_caches, &error))
        fprintf(stderr, "warpsim: warning: %s\n", error.message);
    free(profiler);
    free(lists.items);
    words_release(&captures);
}

static void keep_launch(void *report, const LaunchRecord *record) { report_add_launch(report, record); }

static void predict(void *context, size_t index) {
    const Crosscheck *crosscheck = context;
    Subject *subject = &crosscheck->subjects.items[index];
    subject->settings.is_timed = true;
    subject->settings.has_cold_caches = crosscheck->has_cold_caches;
    Replay replay = {&subject->settings, .listener = {&subject->predicted, .launch = keep_launch}};
    Error already_shown;
    if (subject->launches->child) replay_file(&replay, subject->capture, &already_shown);
    replay_release(&replay);
}

static bool write_results(const Check *check, Error *error) {
    const Options *options = &check->invocation->options;
    const Option *json = options_find(options, OPTION_JSON), *plot = options_find(options, OPTION_PLOT);
    Rows rows = gather_rows(&check->crosscheck);
    Text text = {0};
    if (json) crosscheck_to_json(&check->crosscheck, &rows, &text);
    bool ok = !json || save_and_release(json, &text, error);
    if (plot) crosscheck_to_plot(&check->crosscheck, &rows, &text);
    ok &= !plot || save_and_release(plot, &text, error);
    crosscheck_to_text(&check->crosscheck, &rows, &text);
    free(rows.items);
    return print_and_release(is_standard_output(json) ? stderr : stdout, &text, error) && ok;
}

static bool perform(Check *check, Error *error) {
    const Options *options = &check->invocation->options;
    const Option *record = options_find(options, OPTION_RECORD);
    Crosscheck *crosscheck = &check->crosscheck;
    if (!read_options(check, error) || !(check->folder = make_temporary_folder(error))) return false;
    FOR_EACH (target, check->invocation->operands)
        if (!add_subject(check, *target, error)) return false;
    if (crosscheck->gpu && crosscheck->gpu->is_hardware && !options_switch(options, OPTION_NO_PROFILER))
        profile(crosscheck);
    if (crosscheck->gpu && !options_find(options, OPTION_GPU) && !strstr(crosscheck->gpu->name, "H100"))
        fprintf(stderr, "warpsim: warning: h100 stands in for this device, so only data compares; see "
                        "warpsim calibrate\n");
    Text text = {0};
    if (record) json_append_tree(&text, crosscheck->recording);
    if (record && !save_and_release(record, &text, error)) return false;
    run_in_parallel(crosscheck->subjects.count, crosscheck->subjects.items->settings.jobs, predict,
                    crosscheck);
    return write_results(check, error);
}

bool command_crosscheck(const Invocation *invocation, int *status, Error *error) {
    Check check = {.invocation = invocation};
    bool ok = perform(&check, error);
    FOR_EACH (subject, check.crosscheck.subjects) {
        FOR_EACH (finding, subject->findings)
            if (finding->is_fatal) *status = EXIT_KERNEL_FAILED;
        findings_release(&subject->findings);
        report_release(&subject->predicted);
        free(subject->name);
        free(subject->capture);
    }
    if (check.folder) remove_folder(check.folder);
    free(check.folder);
    free(check.crosscheck.subjects.items);
    free(check.crosscheck.costs.items);
    cJSON_Delete(check.crosscheck.recording);
    gpu_close((Gpu *)check.crosscheck.gpu);
    json_release(&check.against);
    return ok;
}

bool command_replay(const Invocation *invocation, int *status, Error *error) {
    Gpu *gpu = gpu_open(error);
    bool ok = gpu != NULL;
    FOR_EACH (path, invocation->operands) ok = ok && gpu_replay_file(gpu, *path, error);
    gpu_close(gpu);
    *status = 0;
    return ok;
}
