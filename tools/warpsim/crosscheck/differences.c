#include "tools/warpsim/crosscheck/differences.h"

#include "frontends/launch/element.h"
#include "isa/address.h"
#include "isa/lanes/all.h"
#include "sim/memory/memory.h"

// Each side chooses its own addresses for code, the kernels' heap, and the windows of generic addresses.
static bool is_incomparable_address(uint64_t simulated, uint64_t measured, const GpuReplay *device) {
    bool is_in_heap = simulated - (DEVICE_ADDRESS_BASE + DEVICE_ADDRESS_BYTES / 2) < UINT32_MAX;
    bool is_in_window = simulated >= SHARED_WINDOW && simulated < CODE_WINDOW + WINDOW_BYTES;
    return is_in_heap || is_in_window ||
           (simulated != measured && gpu_replay_address(device, simulated) == measured);
}

static double real_at(const ElementType *type, const char *bytes) {
    uint64_t bits = 0;
    memcpy(&bits, bytes, type->bytes);
    if (type->bytes == 2)
        return type->fraction_bits == 7 ? lane_f32_from_bf16((uint32_t)bits)
                                        : lane_f32_from_f16((uint32_t)bits);
    return type->bytes == 4 ? f32_from_bits((uint32_t)bits) : f64_from_bits(bits);
}

// Where terms cancel, an error is small beside the buffer's usual values, but not beside the result.
static double usual_size(const BufferPair *pair, const ElementType *type) {
    double sum = 0, count = 0;
    for (size_t at = 0; at + type->bytes <= pair->bytes; at += type->bytes) {
        double size = fabs(real_at(type, pair->simulated + at));
        if (isnormal(size)) sum += log(size), count++;
    }
    return count ? exp(sum / count) : 0;
}

typedef struct {
    const ElementType *type;
    double usual_size; // negative until it is needed
} Reading;

static bool is_near(const BufferPair *pair, Reading *reading, size_t at, double tolerance) {
    const ElementType *type = reading->type;
    at -= at % type->bytes;
    if (type->kind != ELEMENT_FLOAT || at + type->bytes > pair->bytes) return false;
    if (reading->usual_size < 0) reading->usual_size = usual_size(pair, type);
    double a = real_at(type, pair->simulated + at), b = real_at(type, pair->measured + at);
    // Small integers look like subnormal floats.
    if (!pair->type && fmax(fabs(a), fabs(b)) < (type->bytes == 2 ? 0x1p-14 : 0x1p-100) &&
        reading->usual_size < 0x1p-14)
        return false;
    double last_place = type->bytes == 2 && tolerance > 0 ? ldexp(2, -type->fraction_bits) : 0;
    return (isnan(a) && isnan(b) && pair->type) ||
           fabs(a - b) <= fmax(tolerance, last_place) * fmax(fabs(a), reading->usual_size);
}

static char *describe_difference(const BufferPair *pair, const ElementType *type, size_t at) {
    uint64_t values[2] = {0};
    size_t bytes = MIN(type->bytes, pair->bytes - at);
    memcpy(&values[0], pair->measured + at, bytes);
    memcpy(&values[1], pair->simulated + at, bytes);
    Text text = {0};
    text_printf(&text, "%s %zu of %s", pair->type ? "element" : "4-byte word", at / type->bytes, pair->name);
    for (size_t side = 0; side < 2; side++) {
        text_printf(&text, side ? " on the device, but " : " is ");
        element_append(&text, type, &values[side]);
        if (!pair->type && pair->has_singles)
            text_printf(&text, " (as a float, %g)", (double)f32_from_bits((uint32_t)values[side]));
    }
    text_printf(&text, " in the simulator");
    return text_take(&text);
}

Differences compare_buffers(const BufferPair *pair, double tolerance, const GpuReplay *device) {
    Differences found = {0};
    if (memcmp(pair->simulated, pair->measured, pair->bytes) == 0) return found;
    Error ignored;
    const ElementType *known = pair->type ? element_type_named(pair->type, &ignored) : NULL,
                      *type = known ? known : element_type_named("u32", &ignored);
    const char *const guesses[] = {pair->has_singles ? "f32" : "u32", pair->has_doubles ? "f64" : "u32",
                                   pair->has_halves ? "f16" : "u32"};
    Reading readings[COUNT_OF(guesses)];
    for (size_t i = 0; i < COUNT_OF(guesses); i++)
        readings[i] = (Reading){known ? known : element_type_named(guesses[i], &ignored), -1};
    for (size_t at = 0; at < pair->bytes; at += type->bytes) {
        size_t bytes = MIN(type->bytes, pair->bytes - at), whole = at - at % 8;
        if (memcmp(pair->simulated + at, pair->measured + at, bytes) == 0) continue;
        uint64_t words[2] = {0};
        if (whole + 8 <= pair->bytes)
            memcpy(&words[0], pair->simulated + whole, 8), memcpy(&words[1], pair->measured + whole, 8);
        if (is_incomparable_address(words[0], words[1], device)) {
            found.addresses++;
            at = whole + 8 - type->bytes;
            continue;
        }
        bool near = is_near(pair, &readings[0], at, tolerance) ||
                    is_near(pair, &readings[1], at, tolerance) ||
                    (is_near(pair, &readings[2], at, tolerance) &&
                     is_near(pair, &readings[2], at + bytes - 1, tolerance));
        found.near += near;
        if (!near && !found.different++) found.first = describe_difference(pair, type, at);
        memcpy(pair->measured + at, pair->simulated + at, bytes);
    }
    return found;
}
