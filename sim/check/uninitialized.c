// Keeps a bit for each byte that has been written, and reports reads of the others.
//
// Bits of global memory outlast a launch, and the host's copies carry them; those of shared and local memory
// are cleared for each block and each call.
#include "sim/check/state.h"
#include "sim/engine/explain.h"

#include <stdlib.h>
#include <string.h>

// An access is aligned and has at most 32 bytes, and a map has 8 to spare.
static inline uint64_t bits_at(const uint8_t *map, uint64_t offset, unsigned bytes) {
    uint64_t word;
    memcpy(&word, map + offset / 8, sizeof word);
    return word >> offset % 8 & ((UINT64_C(1) << bytes) - 1);
}

// Padding lies beside a member, within the structure's alignment; so it is copied along with written bytes.
static bool is_excused(SiteUse use, unsigned element, uint64_t own, uint64_t whole, uint64_t nearby) {
    if (use.unused >> element & 1) return true;
    if (use.only_masked >> element & 1) return own || (use.has_neighbour && nearby);
    return use.only_copied >> element & 1 && (whole || (use.has_neighbour && nearby));
}

static void report(Checker *checker, const CheckedAccess *access, unsigned lane, const uint8_t *map,
                   uint64_t offset) {
    enum { WIDEST_ALIGNMENT = 16 };
    unsigned bytes = MIN(access->op->instruction->access.element_bytes, access->bytes), element = 0;
    uint64_t whole = bits_at(map, offset, access->bytes),
             nearby = bits_at(map, offset / WIDEST_ALIGNMENT * WIDEST_ALIGNMENT, WIDEST_ALIGNMENT);
    for (; element < access->bytes / bytes; element++) {
        uint64_t own = bits_at(map, offset + element * bytes, bytes);
        if (own != (UINT64_C(1) << bytes) - 1 &&
            !is_excused(checker->plan->sites[access->op->site], element, own, whole, nearby))
            break;
    }
    uint64_t address = access->addresses[lane] + element * bytes;
    if (element == access->bytes / bytes || checker->running->block->has_barrier_error ||
        !is_accessible(checker->running, checker->frame, access->op, address, bytes))
        return;
    Finding *finding = count_cause(checker, FINDING_UNINITIALIZED, SEVERITY_ERROR, array_at(checker, address),
                                   checker->site_places[access->op->site], NULL, false);
    if (!finding) return;
    char *thread = describe_thread(checker->running, lane),
         *place = describe_element(checker->launch, address, bytes);
    Space space = space_of_address(address);
    finding->message =
        format_string("%s reads %s, %s never written", thread, place,
                      bits_at(map, offset + element * bytes, bytes) ? "part of which was" : "which was");
    finding->explanation =
        format_string("On a GPU, %s memory starts with whatever was there before; only warpsim gives zeros.",
                      space_name(space));
    finding->fix = copy_string(space == SPACE_GLOBAL
                                   ? "Fill it first, with cudaMemset or cudaMemcpy; their sizes are in bytes."
                                   : "Write every element that is read, those at the edges too.");
    free(thread);
    free(place);
}

static bool is_exchange(const Instruction *atomic) {
    return atomic->opcode != OP_mbarrier && OPERATIONS[atomic->combine].work == WORK_MOVE;
}

static inline void check_lane(Checker *checker, const CheckedAccess *access, unsigned lane, uint8_t *map,
                              uint64_t offset) {
    if (bits_at(map, offset, access->bytes) == (UINT64_C(1) << access->bytes) - 1) return;
    if (access->kind == ACCESS_READ ||
        (access->kind == ACCESS_ATOMIC && !is_exchange(access->op->instruction)))
        report(checker, access, lane, map, offset);
    if (access->kind == ACCESS_READ) return;
    if (access->bytes < 8)
        map[offset / 8] |= (uint8_t)(((1U << access->bytes) - 1) << offset % 8);
    else
        mark_bytes(map, offset, access->bytes, true);
}

// Nearly every access finds all its bytes written, which takes no branch for each lane to see.
static bool are_all_defined(const CheckedAccess *access) {
    uint64_t all = UINT64_MAX;
    if (access->lanes != ALL_LANES || access->bytes > 8) return false;
    for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
        uint64_t offset = access->addresses[lane] - access->region->start;
        all &= (uint64_t)access->region->defined[offset / 8] >> offset % 8;
    }
    return !(~all & ((1U << access->bytes) - 1));
}

void check_definedness(Checker *checker, const CheckedAccess *access) {
    const ShadowRegion *region = access->region;
    if (are_all_defined(access)) return;
    uint64_t latest = 0;
    FOR_EACH_LANE (lane, access->lanes)
        if (access->addresses[lane] != latest)
            check_lane(checker, access, lane, region->defined,
                       (latest = access->addresses[lane]) - region->start);
}

static uint8_t *local_map(CheckedWarp *warp, unsigned lane) {
    return warp->local_defined + (size_t)lane * warp->local_bytes / 8;
}

static void cover_frame(CheckedWarp *warp, const Frame *frame) {
    if (frame->local_end <= warp->local_bytes) return;
    CheckedWarp old = {.local_defined = warp->local_defined, .local_bytes = warp->local_bytes};
    warp->local_bytes = (uint32_t)round_up(MAX(frame->local_end, 2 * old.local_bytes), 64);
    warp->local_defined = allocate((size_t)WARP_SIZE * warp->local_bytes / 8 + sizeof(uint64_t), 1);
    for (unsigned lane = 0; lane < WARP_SIZE && old.local_bytes; lane++)
        memcpy(local_map(warp, lane), local_map(&old, lane), old.local_bytes / 8);
    free(old.local_defined);
}

void check_local_definedness(Checker *checker, const CheckedAccess *access) {
    const Frame *frame = checker->frame;
    FOR_EACH_LANE (lane, access->lanes) {
        uint64_t offset = (uint32_t)access->addresses[lane];
        if (offset + access->bytes <= frame->local_end)
            check_lane(checker, access, lane, local_map(checker->warp, lane), offset);
    }
}

void undefine_frame(Checker *checker, const Frame *frame) {
    cover_frame(checker->warp, frame);
    FOR_EACH_LANE (lane, frame->local_end > frame->local_start ? frame->lanes : 0)
        mark_bytes(local_map(checker->warp, lane), frame->local_start, frame->local_end - frame->local_start,
                   false);
}
