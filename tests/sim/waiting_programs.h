// Generates kernels in which threads wait for each other, and knows their right answers.
//
// A kernel is a few phases. In each, the threads form groups (warps, blocks or the grid), and some of each
// group's threads are its members, numbered by `rank`. The members play out a pattern over the group's own
// words of memory, and each ends with a result. Every kernel ends if every thread keeps getting turns.
#pragma once

#include "harness/device.h"
#include "support/alloc.h"

#include <stddef.h>

enum { MOST_PHASES = 3, MOST_BLOCKS = 4, MOST_WARPS = 3, MOST_THREADS = MOST_BLOCKS * MOST_WARPS * 32 };
enum { MOST_WAITERS = 64, PATIENCE = 100000 };

// A group's words, by their offsets in bytes. There is a slot for each member, and one to spare.
enum { LOCK = 0, TURN = 4, COUNTER = 8, MBARRIER = 16, SLOTS = 24, GROUP_BYTES = 512 };

// The kernel's one argument, which starts as zeros.
typedef struct {
    uint32_t results[MOST_PHASES][MOST_THREADS], active_masks[MOST_PHASES][MOST_THREADS];
    uint32_t scribbles[MOST_THREADS], gave_up;
    _Alignas(8) char groups[MOST_PHASES][MOST_BLOCKS * MOST_WARPS][GROUP_BYTES];
} Memory;

typedef enum { WARP, BLOCK, GRID } Group;
typedef enum {
    LOCKING,
    CHAIN,
    GATHER,
    COUNT_IN,
    MBARRIER_EXCHANGE,
    BARRIER_EXCHANGE,
    HARMLESS_LOOP,
    PATTERNS
} Pattern;

typedef struct {
    Pattern pattern;
    Group group;
    uint32_t size, stride, first, members; // every `stride`th thread of `size`, from `first`, is a member
    bool is_shared, is_backwards, ends_converged;
    const char *space; // as instructions name it; empty for generic addresses
} Phase;

typedef struct {
    uint64_t random;
    uint32_t blocks, threads, phase_count;
    Phase phases[MOST_PHASES], *phase;
    Text ptx, *out;
} Program;

static uint32_t below(Program *program, uint32_t count) { return random_word(&program->random) % count; }

#define EMIT(...) text_printf(program->out, __VA_ARGS__)
#define SPACE (program->phase->space)
#define ONE_IN(count) (below(program, count) == 0)

static const char REGISTERS[] = ".reg .b32 rank, result, value, ticket, tries, i, t; .reg .pred done, p;\n"
                                ".reg .b64 memory, words, own, other, state;\n";

// Accesses

static void emit_fence(Program *program) { EMIT("membar.%s;\n", program->phase->is_shared ? "cta" : "gl"); }

// Reads into `value`. The fence after a plain load keeps a real assembler from hoisting it out of its loop.
static void emit_poll(Program *program, const char *base, int offset) {
    switch (below(program, 5)) {
    case 0: EMIT("ld.volatile%s.u32 value, [%s+%d];\n", SPACE, base, offset); break;
    case 1: EMIT("ld.acquire.gpu%s.u32 value, [%s+%d];\n", SPACE, base, offset); break;
    case 2: EMIT("ld.relaxed.gpu%s.u32 value, [%s+%d];\n", SPACE, base, offset); break;
    case 3: EMIT("atom%s.or.b32 value, [%s+%d], 0;\n", SPACE, base, offset); break;
    default: EMIT("ld%s.u32 value, [%s+%d];\n", SPACE, base, offset), emit_fence(program);
    }
}

static void emit_publish(Program *program, const char *base, int offset, const char *value) {
    uint32_t how = below(program, 3);
    if (how) emit_fence(program);
    if (how == 0) EMIT("st.release.gpu%s.u32 [%s+%d], %s;\n", SPACE, base, offset, value);
    if (how == 1) EMIT("st.volatile%s.u32 [%s+%d], %s;\n", SPACE, base, offset, value);
    if (how == 2) EMIT("atom%s.exch.b32 t, [%s+%d], %s;\n", SPACE, base, offset, value);
}

// Waiting loops. The code between these two makes one attempt, and sets `done`.

static void begin_wait(Program *program) { EMIT("{ mov.u32 tries, 0;\nTRY:\n"); }

static void emit_while_waiting(Program *program) {
    bool gives_up = ONE_IN(3), scribbles = ONE_IN(4);
    if (gives_up || scribbles || ONE_IN(3)) EMIT("add.u32 tries, tries, 1;\n");
    if (gives_up)
        EMIT("setp.ge.u32 p, tries, %d; @p red.global.add.u32 [memory+%zu], 1; @p bra END;\n", PATIENCE,
             offsetof(Memory, gave_up));
    if (scribbles)
        EMIT("mad.wide.u32 other, rank, 4, memory; st.volatile.global.u32 [other+%zu], tries;\n",
             offsetof(Memory, scribbles));
    if (ONE_IN(4)) EMIT("min.u32 t, tries, 6; shl.b32 t, 8, t; nanosleep.u32 t;\n");
    if (ONE_IN(5)) EMIT("{ and.b32 t, rank, 1; setp.eq.u32 p, t, 0; @p bra EVEN; nanosleep.u32 1; EVEN: }\n");
}

static void end_wait(Program *program) {
    bool leaves_at_once = ONE_IN(2);
    if (leaves_at_once) EMIT("@done bra END;\n");
    emit_while_waiting(program);
    EMIT("%sbra TRY;\nEND: }\n", leaves_at_once ? "" : "@!done ");
}

// Until the word compares in that way with `wanted`. It is left in `value`.
static void emit_wait_for(Program *program, const char *base, int offset, const char *comparison,
                          const char *wanted) {
    begin_wait(program);
    emit_poll(program, base, offset);
    EMIT("setp.%s.u32 done, value, %s;\n", comparison, wanted);
    end_wait(program);
}

// Patterns. Each starts with `own` at the member's slot, less SLOTS.

// The result is how many members had the lock earlier.
static void emit_critical_section(Program *program, bool has_tickets) {
    emit_fence(program);
    EMIT("ld%s.u32 result, [words+%d];\n", SPACE, COUNTER);
    if (ONE_IN(3))
        EMIT("{ mov.u32 i, %u; WORK: sub.u32 i, i, 1; setp.ne.u32 p, i, 0; @p bra WORK; }\n",
             1 + below(program, 40));
    EMIT("add.u32 value, result, 1; st%s.u32 [words+%d], value;\n", SPACE, COUNTER);
    emit_publish(program, "words", has_tickets ? TURN : LOCK, has_tickets ? "value" : "0");
}

static void emit_locking(Program *program) {
    enum { COMPARE_AND_SWAP, EXCHANGE, TEST_FIRST, TICKETS } kind = below(program, 4);
    bool releases_inside = ONE_IN(2);
    if (kind == TICKETS) EMIT("atom%s.add.u32 ticket, [words+%d], 1;\n", SPACE, LOCK);
    if (kind != TICKETS) EMIT("mov.u32 ticket, 0;\n");
    begin_wait(program);
    if (kind == TICKETS || kind == TEST_FIRST) emit_poll(program, "words", kind == TICKETS ? TURN : LOCK);
    if (kind == TEST_FIRST) EMIT("setp.eq.u32 p, value, 0; @p ");
    if (kind == EXCHANGE || kind == TEST_FIRST) EMIT("atom%s.exch.b32 value, [words+%d], 1;\n", SPACE, LOCK);
    if (kind == COMPARE_AND_SWAP) EMIT("atom%s.cas.b32 value, [words+%d], 0, 1;\n", SPACE, LOCK);
    EMIT("setp.eq.u32 done, value, ticket;\n");
    if (releases_inside) {
        EMIT("@!done bra MISSED;\n");
        emit_critical_section(program, kind == TICKETS);
        EMIT("MISSED:\n");
    }
    end_wait(program);
    if (!releases_inside) emit_critical_section(program, kind == TICKETS);
}

// Each member waits for the one before it, and adds 1 to that one's result.
static void emit_chain(Program *program) {
    EMIT("mov.u32 value, 0; setp.eq.u32 p, rank, 0; @p bra HEAD;\n");
    emit_wait_for(program, "own", SLOTS - 4, "ne", "0");
    EMIT("HEAD: add.u32 result, value, 1;\n");
    emit_publish(program, "own", SLOTS, "result");
}

// Member 0 polls all the others' flags, and then gives them their number. The others set their flags on the
// other side of its branch, or only after the two sides have met.
static void emit_gather(Program *program) {
    uint32_t members = program->phase->members;
    bool sets_after = ONE_IN(2);
    EMIT("setp.ne.u32 p, rank, 0; @p bra OTHERS;\n");
    begin_wait(program);
    EMIT("mov.u32 i, 1; mov.u32 result, 1;\nNEXT: mad.wide.u32 other, i, 4, words;\n");
    emit_poll(program, "other", SLOTS);
    EMIT("add.u32 result, result, value; add.u32 i, i, 1; setp.lt.u32 p, i, %u; @p bra NEXT;\n"
         "setp.eq.u32 done, result, %u;\n",
         members, members);
    end_wait(program);
    emit_publish(program, "words", TURN, "result");
    EMIT("%sOTHERS:\n", sets_after ? "" : "bra MET;\n");
    emit_publish(program, "own", SLOTS, "1");
    EMIT("MET:\n");
    emit_wait_for(program, "words", TURN, "ne", "0");
    EMIT("mov.u32 result, value;\n");
}

// A barrier made of a counter.
static void emit_count_in(Program *program) {
    EMIT("red%s.add.u32 [words+%d], 1; mov.u32 ticket, %u;\n", SPACE, COUNTER, program->phase->members);
    emit_wait_for(program, "words", COUNTER, "ge", "ticket");
    EMIT("mov.u32 result, value;\n");
}

static void emit_mbarrier(Program *program) {
    EMIT("mbarrier.arrive%s.b64 state, [words+%d];\n", SPACE, MBARRIER);
    begin_wait(program);
    EMIT("mbarrier.%s", ONE_IN(2) ? "try_wait" : "test_wait");
    bool by_parity = ONE_IN(2);
    EMIT("%s%s.b64 done, [words+%d], %s;\n", by_parity ? ".parity" : "", SPACE, MBARRIER,
         by_parity ? "0" : "state");
    end_wait(program);
}

// Each member writes its rank and 1, meets the others, and reads the slot of the member at the other end.
static void emit_exchange(Program *program) {
    const Phase *phase = program->phase;
    EMIT("add.u32 value, rank, 1; st%s.u32 [own+%d], value;\n", SPACE, SLOTS);
    if (phase->pattern == MBARRIER_EXCHANGE)
        emit_mbarrier(program);
    else if (phase->group == WARP)
        EMIT("bar.warp.sync -1;\n");
    else
        EMIT("barrier.sync %td, %u;\n", 1 + (phase - program->phases), phase->members);
    EMIT("sub.u32 t, %u, rank; mad.wide.u32 other, t, 4, words; ld%s.u32 result, [other+%d];\n",
         phase->members - 1, SPACE, SLOTS);
}

// It looks like a wait, since it reads one word again and again, but it only counts its trips.
static void emit_harmless_loop(Program *program) {
    static const uint32_t TRIPS[] = {3, 12, 70, 600, 5000};
    EMIT("mov.u32 result, 1; add.u32 i, rank, %u;\nAGAIN:\n", TRIPS[below(program, COUNT_OF(TRIPS))]);
    if (ONE_IN(4))
        EMIT("mov.u32 value, 0;\n");
    else
        emit_poll(program, "words", LOCK);
    EMIT("add.u32 result, result, value; sub.u32 i, i, 1; setp.ne.u32 p, i, 0; @p bra AGAIN;\n");
}

// A phase's code is made once, so that the copies on the two sides of a branch agree on their protocol.
static char *pattern_code(Program *program) {
    static void (*const EMITTERS[PATTERNS])(Program *) = {emit_locking,      emit_chain,    emit_gather,
                                                          emit_count_in,     emit_exchange, emit_exchange,
                                                          emit_harmless_loop};
    Text code = {0}, *before = program->out;
    program->out = &code;
    EMIT("{ mad.wide.u32 own, rank, 4, words;\n");
    EMITTERS[program->phase->pattern](program);
    EMIT("}\n");
    program->out = before;
    return text_take(&code);
}

// Kernels

// Defines a function with that code, which it frees, and returns code that calls it.
static char *as_function(Program *program, char *code) {
    size_t name = program->ptx.length;
    text_printf(&program->ptx,
                ".func (.param .b32 out) f%zu(.param .b64 a, .param .b64 b, .param .b32 c) {\n%s"
                "ld.param.u64 memory, [a]; ld.param.u64 words, [b]; ld.param.u32 rank, [c];\n"
                "%sst.param.u32 [out], result; ret; }\n",
                name, REGISTERS, code);
    free(code);
    return format_string("{ .param .b32 r; .param .b64 m; .param .b64 w; .param .b32 n;\n"
                         "st.param.u64 [m], memory; st.param.u64 [w], words; st.param.u32 [n], rank;\n"
                         "call (r), f%zu, (m, w, n); ld.param.u32 result, [r]; }\n",
                         name);
}

// Puts that code, which it frees, on both sides of a branch on one bit of the rank.
static char *on_both_sides(Program *program, char *code) {
    char *both =
        format_string("{ and.b32 t, rank, %u; setp.ne.u32 p, t, 0; @p bra ELSE;\n%sbra FI;\nELSE:\n%sFI: }\n",
                      1U << below(program, 5), code, code);
    free(code);
    return both;
}

static void choose_phase(Program *program, Phase *phase) {
    static const uint32_t STRIDES[] = {1, 1, 3, 7, 16, 32};
    Pattern pattern = phase->pattern = below(program, PATTERNS + 2) % PATTERNS; // more locks and chains
    phase->group = below(program, pattern == MBARRIER_EXCHANGE || pattern == BARRIER_EXCHANGE ? 2 : 3);
    phase->size = phase->group == WARP ? 32 : program->threads * (phase->group == GRID ? program->blocks : 1);
    phase->stride =
        phase->group == GRID && ONE_IN(3) ? program->threads : STRIDES[below(program, COUNT_OF(STRIDES))];
    if (phase->stride * 2 > phase->size) phase->stride = 1;
    phase->stride =
        pattern == BARRIER_EXCHANGE ? 1 : MAX(phase->stride, (uint32_t)divide_up(phase->size, MOST_WAITERS));
    phase->first = below(program, phase->stride);
    phase->members = (uint32_t)divide_up(phase->size - phase->first, phase->stride);
    phase->is_shared = pattern == MBARRIER_EXCHANGE || (phase->group != GRID && ONE_IN(2));
    phase->space = ONE_IN(3) ? "" : phase->is_shared ? ".shared" : ".global";
    phase->is_backwards = ONE_IN(2);
}

// Sets `words` and `rank`, and `p` unless the thread is a member.
static void emit_membership(Program *program) {
    static const char *const PLACES[] = {"%laneid", "thread", "me"};
    const Phase *phase = program->phase;
    size_t index = (size_t)(phase - program->phases);
    if (phase->is_shared)
        EMIT("%s words, groups; add.u64 words, words, %zu;\n", *SPACE ? "mov.u64" : "cvta.shared.u64",
             index * MOST_WARPS * GROUP_BYTES);
    else
        EMIT("add.u64 words, memory, %zu;\n",
             offsetof(Memory, groups) + index * sizeof((Memory){0}.groups[0]));
    EMIT("div.u32 t, %s, %u; mad.wide.u32 words, t, %d, words;\n", phase->is_shared ? "thread" : "me",
         phase->size, GROUP_BYTES);
    EMIT("mov.u32 t, %s; div.u32 rank, t, %u; rem.u32 t, t, %u; setp.ne.u32 p, t, %u;\n",
         PLACES[phase->group], phase->stride, phase->stride, phase->first);
    if (phase->is_backwards) EMIT("sub.u32 rank, %u, rank;\n", phase->members - 1);
}

static void emit_phase(Program *program) {
    Phase *phase = program->phase;
    size_t row = (size_t)(phase - program->phases) * MOST_THREADS * sizeof(uint32_t);
    char *code = pattern_code(program);
    for (uint32_t layers = below(program, 4); layers; layers--)
        code = ONE_IN(2) ? as_function(program, code) : on_both_sides(program, code);
    // Nothing but the end of its branch brings a warp together after a harmless loop.
    bool is_harmless = phase->pattern == HARMLESS_LOOP;
    if (is_harmless) EMIT("bar.warp.sync -1;\n");
    emit_membership(program);
    EMIT("{ mov.u32 result, 0; @p bra OUTSIDER;\n%sOUTSIDER: }\n", code);
    free(code);
    uint32_t ending = is_harmless ? 0 : below(program, 4);
    if (ending == 1 || ending == 2) EMIT("bar.warp.sync -1;\n");
    if (ending == 3) EMIT("bar.sync 0;\n");
    phase->ends_converged = is_harmless || ending;
    EMIT("activemask.b32 t; mad.wide.u32 own, me, 4, memory;\n"
         "st.global.u32 [own+%zu], result; st.global.u32 [own+%zu], t;\n",
         offsetof(Memory, results) + row, offsetof(Memory, active_masks) + row);
}

// Clears shared memory, and has member 0 of each group set up its mbarrier.
static void emit_prologue(Program *program) {
    enum { SHARED_BYTES = MOST_PHASES * MOST_WARPS * GROUP_BYTES };
    EMIT(".visible .entry k(.param .u64 data) {\n%s.reg .b32 me, thread; .shared .align 8 .b8 groups[%d];\n"
         "ld.param.u64 memory, [data]; mov.u32 thread, %%tid.x; mov.u32 t, %%ctaid.x; mad.lo.u32 me, t, %u, "
         "thread;\n"
         "shl.b32 i, thread, 3;\n"
         "CLEAR: mov.u32 t, groups; add.u32 t, t, i; st.shared.u64 [t], 0;\n"
         "add.u32 i, i, %u; setp.lt.u32 p, i, %d; @p bra CLEAR;\nbar.sync 0;\n",
         REGISTERS, SHARED_BYTES, program->threads, 8 * program->threads, SHARED_BYTES);
    for (program->phase = program->phases; program->phase < program->phases + program->phase_count;
         program->phase++) {
        if (program->phase->pattern != MBARRIER_EXCHANGE) continue;
        emit_membership(program);
        EMIT("setp.eq.and.u32 p, rank, 0, !p; @p mbarrier.init%s.b64 [words+%d], %u;\n", SPACE, MBARRIER,
             program->phase->members);
    }
    EMIT("bar.sync 0;\n");
}

// Release `ptx` afterwards.
static void generate_program(Program *program, uint64_t seed) {
    Text kernel = {0};
    *program = (Program){.random = seed * UINT64_C(0x9e3779b97f4a7c15), .out = &kernel};
    program->blocks = 1 + below(program, MOST_BLOCKS);
    program->threads = 32 * (1 + below(program, MOST_WARPS));
    program->phase_count = 1 + below(program, MOST_PHASES);
    for (uint32_t i = 0; i < program->phase_count; i++) choose_phase(program, &program->phases[i]);
    text_printf(&program->ptx, ".version 8.0\n.target sm_90\n.address_size 64\n");
    emit_prologue(program);
    for (uint32_t i = 0; i < program->phase_count; i++)
        program->phase = &program->phases[i], emit_phase(program);
    text_printf(&program->ptx, "%sret; }\n", kernel.bytes);
    text_release(&kernel);
    program->out = NULL;
}

// Answers

// `had_lock` marks the places in the lock's order that the group's earlier threads have claimed.
static bool is_right(const Phase *phase, uint32_t place, uint32_t result, uint64_t *had_lock) {
    uint32_t rank = phase->is_backwards ? phase->members - 1 - place / phase->stride : place / phase->stride;
    if (place % phase->stride != phase->first) return result == 0;
    switch (phase->pattern) {
    case LOCKING:
        if (result >= phase->members || *had_lock >> result & 1) return false;
        *had_lock |= UINT64_C(1) << result;
        return true;
    case CHAIN: return result == rank + 1;
    case GATHER:
    case COUNT_IN: return result == phase->members;
    case HARMLESS_LOOP: return result == 1;
    default: return result == phase->members - rank;
    }
}

// What is wrong with the memory that the kernel left, or NULL. Free it.
static char *find_mistake(const Program *program, const Memory *memory) {
    if (memory->gave_up) return format_string("%u threads gave up waiting", memory->gave_up);
    for (uint32_t i = 0; i < program->phase_count; i++) {
        const Phase *phase = &program->phases[i];
        uint64_t had_lock = 0;
        for (uint32_t thread = 0; thread < program->blocks * program->threads; thread++) {
            uint32_t place = thread % phase->size, result = memory->results[i][thread];
            if (place == 0) had_lock = 0;
            if (!is_right(phase, place, result, &had_lock))
                return format_string("thread %u ended phase %u with %u", thread, i, result);
            if (phase->ends_converged && memory->active_masks[i][thread] != UINT32_MAX)
                return format_string("thread %u ended phase %u with lanes %08x", thread, i,
                                     memory->active_masks[i][thread]);
        }
    }
    return NULL;
}
