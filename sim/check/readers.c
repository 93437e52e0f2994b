// The reads of a word that its shadow has no room for: FastTrack's inflation of an epoch to a vector clock.
//
// A set is a list that never changes once made, with a node for some lanes of a warp. Lists are hash-consed
// and counted, so words with the same readers share one. A node's lanes are rotated by the granule's number:
// then the words of a coalesced access, each read by the next lane, have the same readers too.
#include "sim/check/state.h"

#include <string.h>

enum { RECENT_NODES = 1 << 14, SHORTEST_PRUNED = 16 };

typedef struct {
    AccessRecord record; // of the warp's first thread
    LaneMask lanes;
    uint32_t bytes; // a bit for each of the word's
} Readers;

typedef struct ReaderNode {
    Readers readers;
    ReaderSet next;
    uint32_t references;
    uint32_t room; // how many more may be added before the list is pruned
} ReaderNode;

static LaneMask rotate_left(LaneMask lanes, unsigned by) {
    return lanes << by % WARP_SIZE | lanes >> -by % WARP_SIZE;
}

static unsigned rotation(unsigned word, uint32_t bytes) {
    return (4 * word + first_lane(bytes)) / (unsigned)__builtin_popcount(bytes);
}

static uint32_t bytes_of(const ShadowPage *page, unsigned granule) {
    unsigned size = 4U >> page->split;
    return ((1U << size) - 1) << granule * size % 4;
}

static void drop_set(ReaderSets *sets, ReaderSet set) {
    while (set && !--sets->nodes.items[set].references) {
        ReaderSet next = sets->nodes.items[set].next;
        sets->nodes.items[set].next = sets->first_free;
        sets->first_free = set;
        set = next;
    }
}

// Takes over `next`. The table of recent nodes may forget one, which only loses some sharing.
static ReaderSet prepend(ReaderSets *sets, Readers readers, ReaderSet next, uint32_t room) {
    if (!sets->recent) {
        sets->recent = allocate(RECENT_NODES, sizeof *sets->recent);
        ARRAY_PUSH(sets->nodes, (ReaderNode){0});
    }
    ReaderSet *recent = &sets->recent[hash_bytes(next, &readers, sizeof readers) % RECENT_NODES];
    ReaderNode *node = &sets->nodes.items[*recent];
    if (node->references && node->next == next && node->room == room &&
        memcmp(&node->readers, &readers, sizeof readers) == 0) {
        node->references++;
        drop_set(sets, next);
        return *recent;
    }
    if (!sets->first_free) {
        sets->first_free = (ReaderSet)sets->nodes.count;
        ARRAY_PUSH(sets->nodes, (ReaderNode){0});
    }
    *recent = sets->first_free;
    node = &sets->nodes.items[*recent];
    sets->first_free = node->next;
    *node = (ReaderNode){readers, next, 1, room};
    return *recent;
}

typedef struct {
    uint64_t warp; // with its block and bytes
    Readers readers;
} SortedReaders;

static int by_warp_then_latest(const void *left, const void *right) {
    const SortedReaders *a = left, *b = right;
    if (a->warp != b->warp) return a->warp < b->warp ? -1 : 1;
    if (a->readers.record.epoch != b->readers.record.epoch)
        return a->readers.record.epoch > b->readers.record.epoch ? -1 : 1;
    return (int)a->readers.record.site - (int)b->readers.record.site;
}

// Keeps each thread's latest read, so that a set grows with its threads and not with time.
static ReaderSet prune(Checker *checker, ReaderSet set) {
    ReaderSets *sets = &checker->reader_sets;
    ARRAY(SortedReaders) all = {0};
    for (ReaderSet each = set; each; each = sets->nodes.items[each].next) {
        Readers readers = sets->nodes.items[each].readers;
        uint64_t warp =
            clock_key(block_of_epoch(checker, readers.record.epoch), readers.record.thread / WARP_SIZE);
        ARRAY_PUSH(all, (SortedReaders){warp << 4 | readers.bytes, readers});
    }
    if (all.count) qsort(all.items, all.count, sizeof *all.items, by_warp_then_latest);
    ReaderSet pruned = 0;
    uint32_t room = SHORTEST_PRUNED;
    LaneMask seen = 0;
    FOR_EACH (each, all) {
        if (each > all.items && each->warp != each[-1].warp) seen = 0;
        each->readers.lanes &= ~seen;
        seen |= each->readers.lanes;
        if (each->readers.lanes) pruned = prepend(sets, each->readers, pruned, room += 3);
    }
    free(all.items);
    drop_set(sets, set);
    return pruned;
}

void keep_readers(Checker *checker, ShadowPage *page, unsigned granule, AccessRecord read, LaneMask lanes,
                  Epoch horizon) {
    ReaderSets *sets = &checker->reader_sets;
    if (!page->readers) page->readers = allocate(SHADOW_PAGE / 4, sizeof *page->readers);
    unsigned word = granule >> page->split;
    uint32_t bytes = bytes_of(page, granule);
    read.thread &= ~(WARP_SIZE - 1U) & ((1U << THREAD_BITS) - 1);
    Readers readers = {read, rotate_left(lanes, -rotation(word, bytes)), bytes};
    ReaderSet *set = &page->readers[word];
    if (*set) {
        ReaderNode first = sets->nodes.items[*set];
        if (first.readers.bytes == bytes && memcmp(&first.readers.record, &read, sizeof read) == 0) {
            if (!(readers.lanes & ~first.readers.lanes)) return;
            readers.lanes |= first.readers.lanes;
            sets->nodes.items[first.next].references += first.next != 0;
            drop_set(sets, *set);
            *set = prepend(sets, readers, first.next, first.room);
            return;
        }
        // All the rest were added before the first was, so the horizon has passed them too.
        if (first.readers.record.epoch < horizon)
            forget_readers(checker, page, word);
        else if (!first.room)
            *set = prune(checker, *set);
    }
    *set = prepend(sets, readers, *set, *set ? sets->nodes.items[*set].room - 1 : SHORTEST_PRUNED);
}

void judge_readers(Checker *checker, const CheckedAccess *access, unsigned thread, const ShadowPage *page,
                   unsigned granule, Epoch horizon) {
    unsigned word = granule >> page->split;
    uint32_t harmless = UINT32_MAX; // a site whose reads do not race with this access, ordered or not
    for (ReaderSet set = page->readers[word]; set; set = checker->reader_sets.nodes.items[set].next) {
        Readers readers = checker->reader_sets.nodes.items[set].readers;
        AccessRecord read = readers.record;
        if (read.epoch < horizon || read.site == harmless || !(readers.bytes & bytes_of(page, granule)))
            continue;
        bool is_own = is_own_block(checker, read.epoch);
        if (read.epoch < clock_epoch(checker->warp->known[thread % WARP_SIZE],
                                     clock_key(block_of_epoch(checker, read.epoch), MAX_WARPS), 0))
            continue;
        FOR_EACH_LANE (lane, rotate_left(readers.lanes, rotation(word, readers.bytes))) {
            read.thread = (readers.record.thread + lane) & ((1U << THREAD_BITS) - 1);
            if (is_ordered(checker, read, thread, is_own)) continue;
            if (judge_conflict(checker, access, thread % WARP_SIZE, read)) return;
            if (checker->plan->sites[read.site].is_speculative) continue; // each lane has its own verdict
            harmless = read.site;
            break;
        }
    }
}

void forget_readers(Checker *checker, ShadowPage *page, unsigned word) {
    drop_set(&checker->reader_sets, page->readers[word]);
    page->readers[word] = 0;
}
