// The handlers. Those in simd/ are compiled once for each kind of processor, and all give the same bits.
#pragma once

#include "sim/engine/lockstep.h"

typedef struct WarpFetch WarpFetch;
typedef struct FetchedTexels FetchedTexels;

// A load's or store's handlers. `word` takes one 4-byte element, and `any` takes every access. So does
// `in_place`, which remembers less, and alone knows of the store buffer.
typedef struct {
    Handler *global_word, *shared_word, *wide_shared_word, *generic_word, *any, *in_place;
} AccessHandlers;

struct HandlerSet {
    const char *name;
    Handler *const *lane; // by opcode
    Handler *const *half; // quicker ones for a few of those, and else NULL
    Handler *(*modified)(Opcode opcode,
                         unsigned modifiers); // for a lane operation with .ftz, .sat or a rounding mode
    // Returns those of the lanes that it has results for.
    LaneMask (*fetch_texels)(const WarpFetch *fetch, LaneMask lanes, FetchedTexels *out);
    const AccessHandlers *load, *store;
    Handler *atomic, *thread_id, *block_id, *shuffle, *matrix_move, *product, *request_observer, *async_copy;
    // Runs a ready warp for at most so many basic blocks.
    WarpStatus (*run_warp)(Worker *worker, Warp *warp, uint32_t basic_blocks);
    // Runs as many of a block's ready warps together as it can, for as long as it can.
    LockstepStatus (*run_lockstep)(Block *block);
    void (*choose_batch_handler)(BatchOp *step);
    void (*copy_lanes)(char *to, const char *from, Width width, LaneMask lanes);
};

// The sets that this processor can run, best first; NULL after the last.
const HandlerSet *available_handlers(unsigned index);
// The one that $WARPSIM_SIMD names, or else the best.
const HandlerSet *choose_handlers(Error *error);

// Handlers that are the same for every processor.
Handler end_chain, pause_chain, stop_chain, run_guarded, skip_op;
Handler run_observer, run_basic_block_observer;
Handler follow_if_asked, tell_followed, tell_followed_ending;
Handler read_special, read_local_address, run_sleep;
Handler watch_aliases, watch_poll, watch_plain_poll, end_back_off, count_slow_path;
Handler load_checked, store_checked, run_atomic, run_atomic_128, run_host_fence;
Handler run_async_copy, run_async_commit, run_async_wait, run_mbarrier, run_bulk_copy, run_tensor_copy;
Handler run_broadcast, run_vote, run_match, run_warp_reduce, run_elect;
Handler run_texture, run_surface_address;

// Tells observers of an instruction that the running warp is about to execute.
void tell_instruction(const Op *op, const char *registers, LaneMask lanes, const Worker *worker);

Handler *handler_for(const HandlerSet *handlers, const Instruction *instruction);
