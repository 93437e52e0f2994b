// Random structured programs, against a reference that runs one thread at a time.
#include "harness/device.h"
#include "sim/engine/handlers.h"

#include <stdlib.h>

enum { VARIABLES = 4, BLOCKS = 3, THREADS = 80, TABLE = 256, MOST_NODES = 200, PROGRAMS = 60 };

typedef enum { ADD, MULTIPLY, MIX, LOAD, SWAP, LEAVE, BREAK, IF, LOOP, KIND_COUNT } Kind;

typedef struct Node {
    Kind kind;
    unsigned target, source, number;
    struct Node *body, *otherwise, *next;
} Node;

typedef struct {
    Node nodes[MOST_NODES];
    unsigned count;
    uint64_t state;
} Maker;

static Node *make_block(Maker *maker, unsigned depth, bool is_in_loop) {
    if (maker->count == MOST_NODES || random_word(&maker->state) % (depth ? 4 : 24) == 0) return NULL;
    Node *node = &maker->nodes[maker->count++];
    node->kind = random_word(&maker->state) % (depth < 3 ? KIND_COUNT : IF);
    node->target = random_word(&maker->state) % VARIABLES;
    node->source = random_word(&maker->state) % VARIABLES;
    node->number = random_word(&maker->state) % 12;
    if ((node->kind == BREAK && !is_in_loop) || (node->kind == LEAVE && !depth)) node->kind = MIX;
    node->body = node->kind >= IF ? make_block(maker, depth + 1, is_in_loop || node->kind == LOOP) : NULL;
    node->otherwise = node->kind == IF ? make_block(maker, depth + 1, is_in_loop) : NULL;
    node->next = make_block(maker, depth, is_in_loop);
    return node;
}

static void write_block(Text *ptx, const Maker *maker, const Node *node, long loop) {
    for (; node; node = node->next) {
        unsigned a = node->target, b = node->source, n = node->number;
        long id = node - maker->nodes;
        if (node->kind >= LEAVE)
            text_printf(ptx, "bfe.u32 %%r%ld, %%v%u, %u, 2; setp.eq.u32 %%p, %%r%ld, 0;\n", id, b, n, id);
        switch (node->kind) {
        case ADD: text_printf(ptx, "add.u32 %%v%u, %%v%u, %u;\n", a, b, n); break;
        case MULTIPLY: text_printf(ptx, "mad.lo.u32 %%v%u, %%v%u, 2654435761, %%v%u;\n", a, a, b); break;
        case MIX:
            text_printf(ptx, "shr.u32 %%r%ld, %%v%u, %u; xor.b32 %%v%u, %%v%u, %%r%ld;\n", id, b, n + 1, a, a,
                        id);
            break;
        case LOAD:
            text_printf(ptx,
                        "bfe.u32 %%r%ld, %%v%u, %u, 8; mad.wide.u32 %%at, %%r%ld, 4, %%table; ld.global.u32 "
                        "%%v%u, [%%at];\n",
                        id, b, n / 2, id, a);
            break;
        case SWAP:
            text_printf(
                ptx, "ld.shared.u32 %%r%ld, [%%own]; st.shared.u32 [%%own], %%v%u; mov.u32 %%v%u, %%r%ld;\n",
                id, b, a, id);
            break;
        case LEAVE: text_printf(ptx, "@%%p bra END;\n"); break;
        case BREAK: text_printf(ptx, "@%%p bra AFTER%ld;\n", loop); break;
        case IF:
            text_printf(ptx, "@!%%p bra ELSE%ld;\n", id);
            write_block(ptx, maker, node->body, loop);
            text_printf(ptx, "bra AFTER%ld;\nELSE%ld:\n", id, id);
            write_block(ptx, maker, node->otherwise, loop);
            text_printf(ptx, "AFTER%ld:\n", id);
            break;
        default:
            text_printf(ptx, "TOP%ld:\n", id);
            write_block(ptx, maker, node->body, id);
            text_printf(
                ptx, "sub.s32 %%r%ld, %%r%ld, 1; setp.ge.s32 %%p, %%r%ld, 0; @%%p bra TOP%ld;\nAFTER%ld:\n",
                id, id, id, id, id);
        }
    }
}

static char *program_text(const Maker *maker, const Node *first) {
    Text ptx = {0};
    text_printf(&ptx,
                ".entry k(.param .u64 table) { .reg .b32 %%v<4>, %%r<%d>, %%own, %%id; .reg .b64 %%table, "
                "%%at; .reg .pred %%p; .shared .u32 s[%d];\n"
                "ld.param.u64 %%table, [table]; mov.u32 %%v0, %%tid.x; mov.u32 %%v1, %%ctaid.x; mad.lo.u32 "
                "%%id, %%v1, %d, %%v0; mov.u32 %%v2, %%id; mov.u32 %%v3, 5;\n"
                "mov.u32 %%own, s; mad.lo.u32 %%own, %%v0, 4, %%own; st.shared.u32 [%%own], 0;\n",
                MOST_NODES, THREADS, THREADS);
    write_block(&ptx, maker, first, -1);
    text_printf(&ptx,
                "END: mad.wide.u32 %%at, %%id, 16, %%table; st.global.v4.u32 [%%at+%d], {%%v0, %%v1, %%v2, "
                "%%v3}; }\n",
                TABLE * 4);
    return text_take(&ptx);
}

// Returns LEAVE or BREAK if that is how the block ended. `v` has the thread's shared word after its
// variables.
static Kind interpret(const Node *node, uint32_t v[VARIABLES + 1], const uint32_t *table) {
    for (; node; node = node->next) {
        uint32_t *a = &v[node->target], b = v[node->source], field = b >> node->number & 3,
                 old = v[VARIABLES];
        Kind ending = ADD;
        switch (node->kind) {
        case ADD: *a = b + node->number; break;
        case MULTIPLY: *a = *a * 2654435761U + b; break;
        case MIX: *a ^= b >> (node->number + 1); break;
        case LOAD: *a = table[b >> node->number / 2 & 255]; break;
        case SWAP: v[VARIABLES] = b, *a = old; break;
        case LEAVE:
        case BREAK: ending = field ? ADD : node->kind; break;
        case IF: ending = interpret(field ? node->otherwise : node->body, v, table); break;
        default:
            for (uint32_t turn = 0; turn <= field && ending == ADD; turn++)
                ending = interpret(node->body, v, table);
            if (ending == BREAK) ending = ADD;
        }
        if (ending != ADD) return ending;
    }
    return ADD;
}

START_TEST(warps_compute_what_threads_would) {
    static const char *const OPTIONS[] = {
        "{\"gpu\": \"h100\"}", "{\"gpu\": \"g80\"}", "{\"timing\": true}",
        "{\"gpu\": \"h100\", \"timing\": true}",
        "{\"gpu\": \"h100\", \"seed\": 1, \"check\": true, \"branches\": true}"};
    static uint32_t expected[TABLE + BLOCKS * THREADS * VARIABLES], actual[COUNT_OF(expected)];
    for (unsigned seed = 0; seed < PROGRAMS; seed++) {
        Maker maker = {.state = seed};
        const Node *first = make_block(&maker, 0, false);
        for (unsigned i = 0; i < TABLE; i++) expected[i] = random_word(&maker.state);
        for (uint32_t id = 0; id < BLOCKS * THREADS; id++) {
            uint32_t v[VARIABLES + 1] = {id % THREADS, id / THREADS, id, 5, 0};
            interpret(first, v, expected);
            memcpy(&expected[TABLE + id * VARIABLES], v, VARIABLES * sizeof *v);
        }
        char *ptx = program_text(&maker, first);
        double cycles[COUNT_OF(OPTIONS)];
        for (unsigned variant = 0; available_handlers(variant); variant++) {
            setenv("WARPSIM_SIMD", available_handlers(variant)->name, true);
            for (size_t o = 0; o < COUNT_OF(OPTIONS); o++) {
                Loaded loaded = load_kernel(OPTIONS[o], ptx);
                memset(memcpy(actual, expected, TABLE * sizeof *actual) + TABLE * sizeof *actual, 0,
                       sizeof actual - TABLE * sizeof *actual);
                assert_done(loaded.device, launch_with(loaded, BLOCKS, THREADS, actual, sizeof actual));
                ck_assert_msg(memcmp(actual, expected, sizeof actual) == 0 && count_of(loaded, "errors") == 0,
                              "program %u, with %s", seed, OPTIONS[o]);
                ck_assert(!variant || cycles[o] == count_of(loaded, "cycles"));
                cycles[o] = count_of(loaded, "cycles");
                warpsim_close(loaded.device);
            }
        }
        free(ptx);
    }
}

TEST_MAIN(warps_compute_what_threads_would)
