#include "isa/liveness.h"

#include <string.h>

typedef struct {
    uint32_t node, reg;
} Mention;

typedef struct {
    ARRAY(Mention) early_reads, writes; // an early read comes before any write in its node
    uint32_t *written_in;               // by register: the latest node to write it, from 1
} Mentions;

static void note_read(Mentions *mentions, uint32_t node, const Operand *operand) {
    if (operand && mentions->written_in[operand->index] != node + 1)
        ARRAY_PUSH(mentions->early_reads, (Mention){node, operand->index});
}

static Mentions find_mentions(const Body *body, const Instruction *instructions, const Flow *flow) {
    Mentions mentions = {.written_in = allocate(body->register_count, sizeof(uint32_t))};
    for (uint32_t n = 0; n < flow->count; n++) {
        for (uint32_t i = flow->nodes[n].first_instruction; i < flow->nodes[n].end_instruction; i++) {
            const Instruction *instruction = &instructions[i];
            for (uint32_t r = 0; r < read_count(instruction); r++)
                note_read(&mentions, n, register_read(instruction, r));
            for (uint32_t r = 0; r < instruction->result_count; r++) {
                if (is_guarded(instruction) && body->registers[instruction->results[r].index].name) continue;
                mentions.written_in[instruction->results[r].index] = n + 1;
                ARRAY_PUSH(mentions.writes, (Mention){n, instruction->results[r].index});
            }
        }
    }
    for (uint32_t r = 0; r < body->return_count; r++)
        note_read(&mentions, flow->count - 1, &body->returns[r]);
    return mentions;
}

static void set_bit(uint64_t *set, uint32_t bit) { set[bit / 64] |= UINT64_C(1) << bit % 64; }

static void propagate(Liveness *liveness, const uint64_t *killed, const Flow *flow) {
    size_t words = liveness->words;
    for (uint64_t changed = 1; changed;) {
        changed = 0;
        for (size_t n = flow->count; n-- > 0;) {
            uint64_t *in = liveness->live_in + n * words, *out = liveness->live_out + n * words;
            for (uint32_t s = 0; s < flow->nodes[n].successor_count; s++)
                for (size_t w = 0; w < words; w++)
                    out[w] |= liveness->live_in[flow->nodes[n].successors[s] * words + w];
            for (size_t w = 0; w < words; w++) {
                uint64_t added = out[w] & ~killed[n * words + w] & ~in[w];
                in[w] |= added;
                changed |= added;
            }
        }
    }
}

Liveness liveness_of(const Body *body, const Instruction *instructions, const Flow *flow) {
    Mentions mentions = find_mentions(body, instructions, flow);
    Liveness liveness = {.tracked = allocate(body->register_count, sizeof(uint32_t))};
    uint32_t *bit_of = allocate(body->register_count, sizeof *bit_of); // from 1
    FOR_EACH (read, mentions.early_reads) {
        if (bit_of[read->reg]) continue;
        liveness.tracked[liveness.tracked_count++] = read->reg;
        bit_of[read->reg] = liveness.tracked_count;
    }
    size_t words = liveness.words = (uint32_t)divide_up(liveness.tracked_count, 64);
    liveness.live_in = allocate(flow->count * words, sizeof(uint64_t));
    liveness.live_out = allocate(flow->count * words, sizeof(uint64_t));
    uint64_t *killed = allocate(flow->count * words, sizeof *killed);
    FOR_EACH (read, mentions.early_reads)
        set_bit(liveness.live_in + read->node * words, bit_of[read->reg] - 1);
    FOR_EACH (write, mentions.writes)
        if (bit_of[write->reg]) set_bit(killed + write->node * words, bit_of[write->reg] - 1);
    propagate(&liveness, killed, flow);
    free(killed);
    free(bit_of);
    free(mentions.early_reads.items);
    free(mentions.writes.items);
    free(mentions.written_in);
    return liveness;
}

void liveness_release(Liveness *liveness) {
    free(liveness->tracked);
    free(liveness->live_in);
    free(liveness->live_out);
}

bool next_live(const Liveness *liveness, const uint64_t *sets, uint32_t node, uint32_t *bit, uint32_t *reg) {
    const uint64_t *set = sets + (size_t)node * liveness->words;
    while (*bit < liveness->tracked_count) {
        uint64_t rest = set[*bit / 64] >> *bit % 64;
        if (rest) {
            *bit += (uint32_t)__builtin_ctzll(rest);
            *reg = liveness->tracked[(*bit)++];
            return true;
        }
        *bit = (*bit / 64 + 1) * 64;
    }
    return false;
}
