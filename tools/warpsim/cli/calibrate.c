// `warpsim calibrate`: writes a machine that extends another with what the driver says and what is measured.
#include "tools/warpsim/calibrate/calibrate.h"
#include "models/model_file.h"
#include "support/json_writer.h"
#include "tools/warpsim/cli/command.h"
#include "tools/warpsim/run/output.h"

#include "frontends/library/settings.h"

static void ask_driver(Calibration *calibration) {
#define ATTRIBUTE(key, name, unit) \
    { key, CU_DEVICE_ATTRIBUTE_##name, unit }
    static const struct {
        const char *key;
        CUdevice_attribute attribute;
        double unit;
    } ATTRIBUTES[] = {
        ATTRIBUTE("clock_mhz", CLOCK_RATE, 1000),
        ATTRIBUTE("sm.count", MULTIPROCESSOR_COUNT, 1),
        ATTRIBUTE("sm.registers", MAX_REGISTERS_PER_MULTIPROCESSOR, 1),
        ATTRIBUTE("sm.threads", MAX_THREADS_PER_MULTIPROCESSOR, 1),
        ATTRIBUTE("sm.blocks", MAX_BLOCKS_PER_MULTIPROCESSOR, 1),
        ATTRIBUTE("sm.shared_bytes", MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, 1),
        ATTRIBUTE("limits.shared_bytes_per_block_opt_in", MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 1),
        ATTRIBUTE("memory.clock_mhz", MEMORY_CLOCK_RATE, 1000),
        ATTRIBUTE("memory.bus_bits", GLOBAL_MEMORY_BUS_WIDTH, 1),
        ATTRIBUTE("l2.bytes", L2_CACHE_SIZE, 1),
    };
#undef ATTRIBUTE
    const Gpu *gpu = calibration->gpu;
    size_t bytes = 0;
    gpu->cuDeviceTotalMem(&bytes, gpu->device);
    set_field(calibration, "architecture", gpu->architecture, "the driver");
    set_field(calibration, "memory.bytes", (double)bytes, "the driver");
    for (size_t i = 0; i < COUNT_OF(ATTRIBUTES); i++)
        set_field(calibration, ATTRIBUTES[i].key,
                  gpu_attribute(gpu, ATTRIBUTES[i].attribute) / ATTRIBUTES[i].unit, "the driver");
    const __auto_type l2 = &calibration->machine.l2;
    if (l2->dirty_bytes > l2->bytes / 2)
        set_field(calibration, "l2.dirty_bytes", MAX(l2->bytes / 2, 128), "an estimate: half of L2");
    if (calibration->machine.unchecked) cJSON_AddFalseToObject(calibration->fields, "unchecked");
}

static bool measure(Calibration *calibration, const Options *options) {
    const Gpu *gpu = calibration->gpu;
    Error *error = calibration->error;
    enum { RESULT_BYTES = 256 };
    calibration->ok =
        (gpu->is_hardware || fail(error, "calibration needs real hardware, not warpsim's own driver")) &&
        GPU_CALL(gpu, error, cuMemAlloc, &calibration->buffer, BUFFER_BYTES + RESULT_BYTES) &&
        GPU_CALL(gpu, error, cuMemsetD8, calibration->buffer, 0, BUFFER_BYTES);
    ask_driver(calibration);
    measure_operations(calibration);
    measure_memory(calibration);
    measure_hopper(calibration);
    measure_launches(calibration, !options_switch(options, OPTION_NO_PROFILER));
    if (*calibration->warning.message)
        fprintf(stderr, "warpsim: warning: %s\n", calibration->warning.message);
    if (calibration->buffer) gpu->cuMemFree(calibration->buffer);
    return calibration->ok && machine_validate(&calibration->machine, error);
}

// h100 is itself calibrated from hopper.
static const char *default_base(const Gpu *gpu) {
    const char *nearest = machine_nearest((uint32_t)gpu->architecture);
    return strcmp(nearest, "h100") == 0 ? "hopper" : nearest;
}

bool command_calibrate(const Invocation *invocation, int *status, Error *error) {
    const Options *options = &invocation->options;
    const Option *base = options_find(options, OPTION_GPU),
                 *output = options_find(options, OPTION_MACHINE_FILE);
    Calibration calibration = {.error = error};
    if (options_find(options, OPTION_SET))
        return fail(
            error,
            "calibrate starts from a machine file: put --set's changes in one, and name it with --gpu");
    if (!check_outputs(options, (const char *[]){base ? base->value : NULL, NULL}, error) ||
        (base && !machine_load(&calibration.machine, base->value, error)) ||
        !(calibration.gpu = gpu_open(error)))
        return false;
    const char *name = calibration.gpu->name, *base_name = base ? base->value : default_base(calibration.gpu);
    cJSON *root = calibration.fields = cJSON_CreateObject();
    char *path = is_model_path(base_name) ? realpath(base_name, NULL) : NULL;
    cJSON_AddNumberToObject(root, "schema", 1);
    cJSON_AddStringToObject(root, "extends", path ? path : base_name);
    cJSON_AddStringToObject(root, "description",
                            name + (starts_with(name, "NVIDIA ") ? strlen("NVIDIA ") : 0));
    calibration.notes = cJSON_CreateObject();
    bool ok =
        (base || machine_load(&calibration.machine, base_name, error)) && measure(&calibration, options);
    cJSON_AddItemToObject(root, "notes", calibration.notes);
    Text text = {0};
    json_append_tree(&text, root);
    ok = ok && (output ? save_and_release(output, &text, error) : print_and_release(stdout, &text, error));
    text_release(&text);
    free(path);
    cJSON_Delete(root);
    gpu_close((Gpu *)calibration.gpu);
    *status = 0;
    return ok;
}
