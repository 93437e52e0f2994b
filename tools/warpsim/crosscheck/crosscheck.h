// Comparing the simulator with a real device, or with a recording of one.
//
// A target is run once to capture it. The capture is then replayed on both sides together, to compare data,
// and in the simulator alone with timing. All that the device says goes into one JSON tree: the recording.
#pragma once

#include "frontends/gpu/gpu_replay.h"
#include "frontends/library/replay.h"
#include "support/json.h"
#include "support/process.h"
#include "traces/report.h"

enum { RECORDING_SCHEMA = 1, TIMED_RUNS = 7 };

typedef struct {
    char *name, *capture;
    Settings settings;
    cJSON *launches; // in the recording
    Report predicted;
    Findings findings; // what stopped it, and its differences
    uint64_t bytes_compared, values_near;
    bool is_complete; // every launch was made on the device
} Subject;

typedef struct {
    const Gpu *gpu; // NULL against a recording
    cJSON *recording;
    bool compares_data, keeps_data, has_cold_caches;
    double tolerance;
    ARRAY(Subject) subjects;
    ARRAY(CostTable) costs;
} Crosscheck;

// A buffer as a launch left it on each side.
typedef struct {
    const char *name, *type; // `type` is NULL if it is not known
    const char *simulated;
    char *measured;
    size_t bytes;
    bool has_singles, has_doubles, has_halves; // what the kernel computes in
} BufferPair;

typedef struct {
    uint64_t different, near, addresses;
    char *first; // describes the first that is different; the caller frees it
} Differences;

// differences.c. Afterwards `measured` equals `simulated`, but for the addresses that cannot be compared.
Differences compare_buffers(const BufferPair *pair, double tolerance, const GpuReplay *device);

// side_by_side.c
bool replay_side_by_side(const Crosscheck *crosscheck, Subject *subject, Error *error);

// measure.c. Makes a launch on the device, and adds its time and resources to `entry`. `changed` is what it
// writes.
bool measure_launch(const Crosscheck *crosscheck, GpuReplay *device, const CaptureEvent *event,
                    const AddressRange *changed, size_t count, bool may_repeat, cJSON *entry, Error *error);

// packing.c. Bytes as a string for JSON, and back.
char *pack_bytes(const char *bytes, size_t length);
bool unpack_bytes(const char *text, char *bytes, size_t length);

// profiler.c. Adds Nsight Compute's counters to the launches of each capture, in order.
bool profile_captures(const Words *captures, cJSON *const *launch_lists, bool has_cold_caches, Error *error);

// rows.c. One for each kernel and shape of a subject, summed over its launches.
typedef struct {
    const char *subject, *kernel;
    const LaunchRecord *first;
    uint64_t launches;
    double cycles, simulated_cycles; // measured by the profiler if it ran, else from events
    double time_us, fastest_us, slowest_us;
    double sectors, simulated_sectors, instructions, simulated_instructions;
    double registers, blocks_per_sm;
    uint64_t mix[CLASS_COUNT];
    bool is_profiled;
} Row;

typedef ARRAY(Row) Rows;

typedef struct {
    double mean_error, worst_factor, rank_correlation;
} Score;

Rows gather_rows(const Crosscheck *crosscheck);
// Of the simulated cycles, or of a table's warp-ops at the one scale that fits them best.
Score score_model(const Rows *rows, const CostTable *cost);
double warp_ops_under(const Row *row, const CostTable *cost);

// Views
void crosscheck_to_text(const Crosscheck *crosscheck, const Rows *rows, Text *out);
void crosscheck_to_json(const Crosscheck *crosscheck, const Rows *rows, Text *out);
void crosscheck_to_plot(const Crosscheck *crosscheck, const Rows *rows, Text *out);
