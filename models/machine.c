// Loads, overrides and checks machines, all from the table in machine_fields.def.
//
// A file's nested objects and arrays are flattened into keys such as limits.block[2], and each value is
// parsed from its text, exactly as one from --set is. A file either extends another machine, whose fields it
// then overrides, or gives every field that has no default.
#include "models/machine.h"

#include "isa/operation.h"
#include "models/model_file.h"
#include "support/alloc.h"
#include "support/file.h"
#include "support/names.h"
#include "support/parse.h"

#include <string.h>

extern const EmbeddedFile BUILT_IN_MACHINES[];

enum { MACHINE_SCHEMA = 1, LONGEST_CHAIN = 16, AMPERE = 80, HOPPER = 90 };
enum { FIRST_RELEASE_COSTS = 704, FIRST_RELEASE_BYTES = 2784 };
_Static_assert(offsetof(Machine, costs) == FIRST_RELEASE_COSTS, "a new field goes at the end of Machine");

typedef enum { FIELD_WHOLE, FIELD_POWER_OF_TWO, FIELD_REAL, FIELD_TEXT, FIELD_FLAG, FIELD_CHOICE } FieldKind;

typedef struct {
    const char *key;
    size_t offset, size;
    FieldKind kind;
    double least, most;
    const char *const *choices;
} Field;

#define PLACE(path) #path, offsetof(Machine, path), sizeof(((Machine *)NULL)->path)
#define SECTION(name)
#define WHOLE(path, least, most, meaning) {PLACE(path), FIELD_WHOLE, least, most, NULL},
#define POWER_OF_TWO(path, least, most, meaning) {PLACE(path), FIELD_POWER_OF_TWO, least, most, NULL},
#define REAL(path, least, most, meaning) {PLACE(path), FIELD_REAL, least, most, NULL},
#define TEXT(path, meaning) {PLACE(path), FIELD_TEXT, 0, 0, NULL},
#define FLAG(path, meaning) {PLACE(path), FIELD_FLAG, 0, 0, (const char *const[]){"false", "true", NULL}},
#define CHOICE(path, meaning, ...) \
    {PLACE(path), FIELD_CHOICE, 0, 0, (const char *const[]){__VA_ARGS__, NULL}},
static const Field FIELDS[] = {
#include "models/machine_fields.def"
};

static const Field *find_field(const char *key) {
    for (size_t i = 0; i < COUNT_OF(FIELDS); i++)
        if (strcmp(FIELDS[i].key, key) == 0) return &FIELDS[i];
    return NULL;
}

static bool refuse_key(const char *key, Error *error) {
    Suggestion suggestion = {.typed = key};
    const char *longer = NULL; // the key with its group left out, or a group with its member left out
    for (size_t i = COUNT_OF(FIELDS); i-- > 0;) {
        suggestion_offer(&suggestion, FIELDS[i].key);
        if (ends_with(FIELDS[i].key, key) || starts_with(FIELDS[i].key, key)) longer = FIELDS[i].key;
    }
    if (!suggestion.best && *key) suggestion.best = longer;
    return fail_unknown(error, "machine field", &suggestion);
}

// Hosts are little-endian, as the device is, so one copy serves every width of integer.
static bool store_whole(void *place, const Field *field, uint64_t value) {
    memcpy(place, &value, field->size);
    return true;
}

static bool parse_field(Machine *machine, const Field *field, const char *text, Error *error) {
    void *place = (char *)machine + field->offset;
    uint64_t whole = 0;
    unsigned choice = 0;
    switch (field->kind) {
    case FIELD_REAL: return parse_real(text, field->least, field->most, place, error);
    case FIELD_TEXT:
        if (!*text || strlen(text) >= field->size)
            return fail(error, "expected 1 to %zu bytes of text", field->size - 1);
        strncpy(place, text, field->size);
        return true;
    case FIELD_FLAG:
    case FIELD_CHOICE:
        return parse_choice(text, field->choices, &choice, error) && store_whole(place, field, choice);
    default:
        if (!parse_whole(text, (uint64_t)field->least, (uint64_t)field->most, &whole, error)) return false;
        if (field->kind == FIELD_POWER_OF_TWO && (whole & (whole - 1)))
            return fail(error, "expected a power of two, not %s", text);
        return store_whole(place, field, whole);
    }
}

static bool set_field(Machine *machine, const Field *field, const char *text, Error *error) {
    return parse_field(machine, field, text, error) || fail(error, "%s: %s", field->key, error->message);
}

// calibrate wrote this field before a card showed that it has no such cost.
static bool is_retired(const char *key) { return strcmp(key, "writes.l2_line_turnaround") == 0; }

bool machine_set(Machine *machine, const char *assignment, Error *error) {
    const char *equals = strchr(assignment, '=');
    if (!equals) return fail(error, "expected KEY=VALUE, such as sm.count=32");
    char *key = format_string("%.*s", (int)(equals - assignment), assignment);
    const Field *field = find_field(key);
    bool ok =
        field ? set_field(machine, field, equals + 1, error) : is_retired(key) || refuse_key(key, error);
    free(key);
    return ok;
}

bool machine_get(const Machine *machine, const char *key, double *value) {
    const Field *field = find_field(key);
    if (!field || field->kind == FIELD_TEXT || field->kind == FIELD_CHOICE) return false;
    uint64_t whole = 0;
    memcpy(field->kind == FIELD_REAL ? (void *)value : &whole, (const char *)machine + field->offset,
           field->size);
    if (field->kind != FIELD_REAL) *value = (double)whole;
    return true;
}

bool machine_validate(const Machine *machine, Error *error) {
    static const struct {
        const char *smaller, *larger;
    } ORDERS[] = {
        {"limits.threads_per_block", "sm.threads"},
        {"limits.shared_bytes_per_block", "limits.shared_bytes_per_block_opt_in"},
        {"cluster.blocks", "cluster.blocks_opt_in"},
        {"allocation.register_unit", "sm.registers"},
        {"allocation.reserved_shared_bytes", "sm.shared_bytes"},
    };
    if (machine->sm.threads % WARP_SIZE)
        return fail(error, "sm.threads is %u, which is not a whole number of %d-thread warps",
                    machine->sm.threads, WARP_SIZE);
    for (size_t i = 0; i < COUNT_OF(ORDERS); i++) {
        double smaller = 0, larger = 0;
        machine_get(machine, ORDERS[i].smaller, &smaller);
        machine_get(machine, ORDERS[i].larger, &larger);
        if (smaller > larger)
            return fail(error, "%s (%.0f) cannot exceed %s (%.0f); set both", ORDERS[i].smaller, smaller,
                        ORDERS[i].larger, larger);
    }
    return true;
}

static bool is_later_field(const Field *field) { return field->offset >= FIRST_RELEASE_BYTES; }

const char *machine_card(const char *name) {
    static const char *const CARDS[] = {"g80", "t4", "a100", "rtx4090", "h100", "h200"};
    for (size_t i = 0; i < COUNT_OF(CARDS); i++) {
        Machine card;
        Error ignored;
        if (strcmp(name, CARDS[i]) == 0 ||
            (machine_load(&card, CARDS[i], &ignored) && ends_with(name, card.description)))
            return CARDS[i];
    }
    return NULL;
}

const char *machine_nearest(uint32_t architecture) {
    return architecture >= HOPPER   ? "h100"
           : architecture > AMPERE  ? "rtx4090"
           : architecture == AMPERE ? "a100"
                                    : "t4";
}

// The built-in machine that gives later fields their defaults.
static Machine generation_of(const Machine *machine) {
    Machine built_in;
    Error ignored;
    machine_load(&built_in, machine->architecture >= HOPPER ? "h100" : "g80", &ignored);
    return built_in;
}

// The first release's results stay h100's own when its figures are revised, so those are hashed as they were.
static Machine with_first_figures(Machine machine, const Machine *usual) {
    static const char *const REVISED[] = {"sm.policy=greedy-then-oldest",
                                          "memory.interleave_bytes=512",
                                          "memory.latency_spread=260",
                                          "memory.loaded_latency=300",
                                          "memory.overhead_bytes=0",
                                          "memory.row_miss_bytes=40",
                                          "l2.cycles_per_request=1.2",
                                          "l2.cycles_per_atomic=1.25",
                                          "l2.cycles_per_atomic_repeat=1.45",
                                          "l2.float_atomic_latency=3.5",
                                          "l2.cycles_per_store=2.3",
                                          "l2.dirty_bytes=6291456",
                                          "launch.sm_cycles_per_warp=4.91",
                                          "constant_cache.miss_latency=150",
                                          "l1.latency=29",
                                          "l1.cycles_per_line=0.5",
                                          "crossbar.cycles_per_request=1",
                                          "crossbar.queue_cycles=1500",
                                          "operations.uint_div.passes=8",
                                          "operations.uint_div.instructions=14",
                                          "operations.int_div.passes=11",
                                          "operations.int_div.instructions=19",
                                          "operations.uint_rem.passes=7",
                                          "operations.uint_rem.instructions=13",
                                          "operations.int_rem.passes=10",
                                          "operations.int_rem.instructions=18",
                                          "operations.sfu_div.latency=28",
                                          "operations.sfu_div.instructions=4",
                                          "operations.branch.latency=12",
                                          "operations.call.latency=40",
                                          "operations.call_return.latency=24",
                                          "operations.fence.latency=500",
                                          "operations.shared_atomic.latency=40",
                                          "operations.shared_atomic.passes=2",
                                          "operations.shared_swap.latency=75",
                                          "operations.shared_swap.passes=8"};
    Machine first = *usual;
    Error ignored;
    for (size_t i = 0; i < COUNT_OF(REVISED) && usual->architecture >= HOPPER; i++)
        machine_set(&first, REVISED[i], &ignored);
    for (const Field *field = FIELDS; field < FIELDS + COUNT_OF(FIELDS); field++)
        if (memcmp((char *)&machine + field->offset, (const char *)usual + field->offset, field->size) == 0)
            memcpy((char *)&machine + field->offset, (char *)&first + field->offset, field->size);
    return machine;
}

uint64_t machine_fingerprint(uint64_t seed, const Machine *machine) {
    Machine usual = generation_of(machine), first = with_first_figures(*machine, &usual);
    uint64_t hash = hash_bytes(seed, &first, FIRST_RELEASE_BYTES);
    for (const Field *field = FIELDS; field < FIELDS + COUNT_OF(FIELDS); field++) {
        const char *value = (const char *)machine + field->offset;
        if (is_later_field(field) && memcmp(value, (char *)&usual + field->offset, field->size) != 0)
            hash = hash_bytes(hash_bytes(hash, field->key, strlen(field->key)), value, field->size);
    }
    return hash;
}

typedef struct {
    Machine *machine;
    const JsonFile *file;
    bool is_given[COUNT_OF(FIELDS)];
} Reader;

static bool read_value(Reader *reader, const char *key, const cJSON *value, Error *error);

static bool is_about_the_file(const char *key) {
    return strcmp(key, "schema") == 0 || strcmp(key, "extends") == 0;
}

static bool read_group(Reader *reader, const char *prefix, const cJSON *group, Error *error) {
    bool ok = cJSON_IsArray(group) || json_check_keys(reader->file, group, NULL, error);
    int index = 0;
    FOR_EACH_JSON (item, group) {
        if (!ok) break;
        if (item->string &&
            (strcmp(item->string, "notes") == 0 || (!*prefix && is_about_the_file(item->string))))
            continue;
        char *key = item->string ? format_string("%s%s%s", prefix, *prefix ? "." : "", item->string)
                                 : format_string("%s[%d]", prefix, index++);
        ok = read_value(reader, key, item, error);
        free(key);
    }
    return ok;
}

static bool read_value(Reader *reader, const char *key, const cJSON *value, Error *error) {
    const Field *field = find_field(key);
    if (!field && (cJSON_IsObject(value) || cJSON_IsArray(value)))
        return read_group(reader, key, value, error);
    if (!field)
        return is_retired(key) || refuse_key(key, error) || json_blame_key(reader->file, value, error);
    char *text = json_scalar_text(reader->file, value);
    bool ok =
        text ? set_field(reader->machine, field, text, error) : fail(error, "%s takes a single value", key);
    free(text);
    reader->is_given[field - FIELDS] = true;
    return ok || json_blame(reader->file, value, error);
}

static bool load(Machine *machine, const char *name, unsigned depth, Error *error);

static bool load_base(Machine *machine, const JsonFile *file, const cJSON *base, unsigned depth,
                      Error *error) {
    if (!cJSON_IsString(base)) return json_fail(error, file, base, "expected a machine's name or path");
    if (depth == LONGEST_CHAIN)
        return json_fail(error, file, base, "machines extend each other in a circle, or more than %d deep",
                         LONGEST_CHAIN);
    const char *name = base->valuestring;
    char *path = is_model_path(name) ? path_beside(file->name, name) : copy_string(name);
    bool ok = load(machine, path, depth + 1, error);
    free(path);
    return ok || (!error_is_located(error) && json_blame(file, base, error));
}

// machine_load sets these before it reads a file.
static bool has_default(const char *key) {
    return starts_with(key, "operations.") && !ends_with(key, ".unit") && !ends_with(key, ".latency");
}

static void supply_later_fields(const Reader *reader) {
    Machine usual = generation_of(reader->machine);
    for (const Field *field = FIELDS; field < FIELDS + COUNT_OF(FIELDS); field++)
        if (is_later_field(field) && !reader->is_given[field - FIELDS])
            memcpy((char *)reader->machine + field->offset, (char *)&usual + field->offset, field->size);
}

static bool read_machine(Machine *machine, const JsonFile *file, bool is_built_in, unsigned depth,
                         Error *error) {
    const cJSON *base = json_member(file->root, "extends");
    if (!json_check_schema(file, MACHINE_SCHEMA, error) ||
        (base && !load_base(machine, file, base, depth, error)))
        return false;
    Reader reader = {.machine = machine, .file = file};
    model_short_name(machine->name, sizeof machine->name, file->name);
    reader.is_given[find_field("name") - FIELDS] = true;
    if (!read_group(&reader, "", file->root, error)) return false;
    for (size_t i = 0; !base && i < COUNT_OF(FIELDS); i++)
        if (!reader.is_given[i] && !has_default(FIELDS[i].key) && !is_later_field(&FIELDS[i]))
            return json_fail(
                error, file, file->root,
                "%s is missing; give it, or start from another machine with \"extends\": \"g80\"",
                FIELDS[i].key);
    if (!base && !is_built_in) supply_later_fields(&reader);
    return machine_validate(machine, error) || json_blame(file, file->root, error);
}

static bool load(Machine *machine, const char *name, unsigned depth, Error *error) {
    JsonFile file;
    bool ok = model_file_read(&file, name, BUILT_IN_MACHINES, "machine", error) &&
              read_machine(machine, &file, !is_model_path(name), depth, error);
    json_release(&file);
    return ok;
}

bool machine_load(Machine *machine, const char *name, Error *error) {
    memset(machine, 0, sizeof *machine);
    for (MachineOperation operation = 0; operation < MACHINE_OPERATION_COUNT; operation++)
        machine->costs[operation] = (OperationCost){.passes = 1, .other_passes = 1, .instructions = 1};
    return load(machine, name, 0, error);
}
