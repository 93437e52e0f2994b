// What --check finds in copies that CUDA accepts: sides that overlap, and a fetch of what nothing wrote.
#include "frontends/cuda/driver/task.h"

static CUdeviceptr nth_row(const Copy *copy, const CopyRegion *region, size_t row) {
    return row_start(region, row % copy->height, row / copy->height);
}

// Each side's rows are in rising order, so they are compared as in a merge.
static bool sides_overlap(const Copy *copy) {
    size_t rows = copy->height * copy->depth;
    for (size_t i = 0, j = 0; i < rows && j < rows;) {
        CUdeviceptr to = nth_row(copy, &copy->to, i), from = nth_row(copy, &copy->from, j);
        if (MAX(to, from) - MIN(to, from) < copy->width) return true;
        to < from ? i++ : j++;
    }
    return false;
}

void check_overlap(const Copy *copy) {
    if (!sides_overlap(copy)) return;
    CUdeviceptr to = copy->to.start, from = copy->from.start;
    bool is_in_place = to == from && copy->to.pitch == copy->from.pitch;
    char *message =
        is_in_place ? format_string("%s copies memory onto itself", copy->call)
                    : format_string("%s's source and destination overlap: they start %llu bytes apart, and "
                                    "%zu are copied",
                                    copy->call, MAX(to, from) - MIN(to, from),
                                    copy->width * copy->height * copy->depth);
    report_call_once(
        copy->site, copy->call,
        (Finding){FINDING_BAD_COPY, is_in_place ? SEVERITY_WARNING : SEVERITY_ERROR, .message = message,
                  .explanation =
                      "A GPU copies the bytes in no set order, so CUDA leaves the result undefined.",
                  .fix = is_in_place ? "Skip the copy when the two pointers are equal."
                                     : "Copy to a second buffer, and from there to the destination."});
    free(message);
}

// Unwritten bytes. Types are not known here, so padding is told from elements by the shape of the gaps.

enum { WIDEST_PADDING = 63, WIDEST_VECTOR = 16 };

// Runs of unwritten bytes, at offsets into the copy as if its rows lay end to end.
typedef struct {
    size_t longest_padding; // shorter runs are left out
    size_t count, bytes;
    size_t first_start, first_bytes, last_start, period;
    bool is_irregular; // they differ in length or spacing
} Gaps;

static void add_gap(Gaps *gaps, size_t start, size_t bytes) {
    if (!bytes || (start && bytes <= gaps->longest_padding)) return;
    if (gaps->count == 0) gaps->first_start = start, gaps->first_bytes = bytes;
    if (gaps->count == 1) gaps->period = start - gaps->first_start;
    gaps->is_irregular |=
        bytes != gaps->first_bytes || start != gaps->first_start + gaps->count * gaps->period;
    gaps->last_start = start;
    gaps->bytes += bytes;
    gaps->count++;
}

static void find_gaps(Gaps *gaps, const Copy *copy, const Allocation *source,
                      const Reservation *reservation) {
    size_t done = 0, run = 0;
    for (size_t row = 0; row < copy->height * copy->depth; row++) {
        size_t at = nth_row(copy, &copy->from, row) - source->start;
        for (size_t end = at + copy->width, step; at < end; at += step, done += step) {
            uint8_t bits = source->defined[at / 8];
            step = bits == UINT8_MAX ? MIN(8 - at % 8, end - at) : 1;
            if (bits >> at % 8 & 1 ||
                (reservation->pitch && at % reservation->pitch >= reservation->row_bytes))
                add_gap(gaps, done - run, run), run = 0;
            else
                run++;
        }
    }
    add_gap(gaps, done - run, run);
}

// The same gap in every structure or row, from the first to the last.
static bool is_layout(const Gaps *gaps, size_t total) {
    return gaps->count > 1 && !gaps->is_irregular && gaps->first_start &&
           gaps->first_start + gaps->first_bytes <= gaps->period && gaps->last_start + gaps->period >= total;
}

static void report_gaps(const Copy *copy, const Gaps *gaps, size_t total, size_t element_bytes) {
    bool has_elements = element_bytes > 1 &&
                        (gaps->bytes | gaps->first_start | gaps->first_bytes | total) % element_bytes == 0;
    size_t unit = has_elements ? element_bytes : 1, count = gaps->bytes / unit;
    size_t first = gaps->first_start / unit, last = first + gaps->first_bytes / unit - 1;
    Text message = {0};
    text_printf(&message, "%s fetches %zu %s%s that nothing wrote: %zu", copy->call, count,
                has_elements ? "element" : "byte", plural(count), first);
    if (last > first) text_printf(&message, "-%zu", last);
    text_printf(&message, "%s of the %zu copied", gaps->count > 1 ? " and others," : "", total / unit);
    if (has_elements) text_printf(&message, ", at %zu bytes each", unit);
    report_call_once(
        copy->site, copy->call,
        (Finding){FINDING_UNINITIALIZED, SEVERITY_WARNING, .message = message.bytes,
                  .explanation = "On a GPU they hold whatever was there before; only warpsim gives zeros.",
                  .fix = "Check that the grid covers every element: (n + block - 1) / block rounds up. "
                         "If they are spare, copy less, or clear them with cudaMemset."});
    text_release(&message);
}

void check_fetched_bytes(const Copy *copy) {
    if (!driver.settings.checks || driver.has_lost_work || copy->from.place != PLACE_DEVICE ||
        copy->to.place > PLACE_PINNED)
        return;
    const Allocation *source = memory_find(session_memory(driver.device), copy->from.start, 1);
    const Reservation *reservation = source && source->defined ? reservation_at(source->start) : NULL;
    if (!reservation) return;
    size_t total = copy->width * copy->height * copy->depth;
    // Members of one size need no padding, unless the structure is aligned as a vector.
    bool is_mixed = source->stored_sizes & (source->stored_sizes - 1);
    Gaps gaps = {.longest_padding = is_mixed || total <= WIDEST_VECTOR ? WIDEST_PADDING : 0};
    find_gaps(&gaps, copy, source, reservation);
    if (gaps.count && !is_layout(&gaps, total))
        report_gaps(copy, &gaps, total, is_mixed ? 1 : source->stored_sizes);
}
