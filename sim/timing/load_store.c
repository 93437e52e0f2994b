// An SM's load/store unit: shared memory's banks, the constant cache, and the way to the memory system.
//
// The unit is one queue, which all of the SM's schedulers feed: each access holds it for its passes or lines,
// and a scheduler may issue to it only while the queue is short. A machine with no such unit uses its SPs.
#include "sim/timing/state.h"

static void tell_schedulers(const Machine *machine, Sm *sm) {
    Cycle accepts = (Cycle)sm->load_store_free - machine->sm.load_store_queue_cycles;
    for (uint32_t s = 0; s < machine->sm.schedulers; s++)
        occupy_unit(&sm->schedulers[s], UNIT_LOAD_STORE, accepts);
}

Cycle hold_load_store(Sm *sm, const TimedWarp *warp, Cycle now, double cycles) {
    const Machine *machine = warp->launch->machine;
    ExecutionUnit unit = machine->sm.load_store_units ? UNIT_LOAD_STORE : UNIT_SP;
    warp->share->unit_busy[unit] += cycles;
    if (unit == UNIT_SP) {
        occupy_unit(warp->scheduler, unit, MAX(warp->scheduler->unit_free[unit], now) + (Cycle)cycles);
        return now;
    }
    double start = MAX(sm->load_store_free, (double)now);
    sm->load_store_free = start + cycles;
    sm->load_store_user = warp->scheduler;
    tell_schedulers(machine, sm);
    return (Cycle)start;
}

void hold_back(Sm *sm, TimedWarp *warp, Cycle until) {
    const Machine *machine = warp->launch->machine;
    if (machine->sm.load_store_units) {
        sm->load_store_free = MAX(sm->load_store_free, (double)until);
        tell_schedulers(machine, sm);
    } else {
        warp->ready = MAX(warp->ready, ready_time(until, STALL_MEMORY_BUSY));
    }
}

// What a load's passes after the first add to its latency.
static Cycle further_latency(const Machine *machine, double further_cycles) {
    return (Cycle)(MAX(further_cycles, 0) * MAX(machine->wavefront_latency, 1));
}

// A loop of a load and a compare-and-swap, in each round of which one lane of every bank succeeds. Half of
// the load's conflicts are gone by the middle round.
static ReadyTime play_swap_loop(Sm *sm, TimedWarp *warp, const MachineOp *op, const Request *request,
                                Cycle now) {
    double rounds = request->repeats, cycles = rounds * (op->cycles + request->conflicts / 2.0);
    Cycle start = hold_load_store(sm, warp, now, cycles);
    return warp->ready = ready_time(start + (Cycle)MAX(rounds * op->latency, cycles), STALL_SHARED);
}

static ReadyTime play_shared(Sm *sm, TimedWarp *warp, const MachineOp *op, const Request *request,
                             Cycle now) {
    const Machine *machine = warp->launch->machine;
    if (op->operation == MACHINE_SHARED_SWAP) return play_swap_loop(sm, warp, op, request, now);
    // A merged load's words come at least two a pass; its first word's conflicts stand for all.
    unsigned passes = MAX(request->passes, op->words / 2U), conflicts = op->words ? 0 : request->conflicts;
    double ideal = (passes - conflicts) * machine->shared.cycles_per_pass,
           replays = conflicts * machine->shared.cycles_per_conflict;
    double cycles = (op->operation == MACHINE_SHARED_OPERAND ? op->cycles : MAX(ideal, op->cycles)) + replays;
    Cycle latency = op->operation == MACHINE_GLOBAL ? machine->operations.shared.latency : op->latency;
    if (op->instruction->modifiers & MOD_SPIN)
        cycles = 2 * op->cycles; // two operands, and at most one lane in each bank
    else if (request->repeats)
        cycles =
            (op->combines_lanes ? passes : MAX(request->repeats, passes)) * machine->shared.cycles_per_pass +
            op->cycles - 1;
    return ready_time(hold_load_store(sm, warp, now, cycles) + latency +
                          further_latency(machine, cycles - op->cycles),
                      STALL_SHARED);
}

// Other SMs' shared memory is reached a sector at a time. Lanes of an atomic that share a word go one by one.
static ReadyTime play_remote(Sm *sm, TimedWarp *warp, const MachineOp *op, const Request *request,
                             Cycle now) {
    const Machine *machine = warp->launch->machine;
    const __auto_type network = &machine->sm_network;
    Opcode opcode = op->instruction->opcode;
    double cycles = opcode == OP_atomic
                        ? MAX(request->remote_sectors, request->repeats) * network->cycles_per_atomic
                        : request->remote_sectors * SECTOR_BYTES /
                              (opcode == OP_load ? network->bytes_per_cycle : network->store_bytes_per_cycle);
    Cycle there = hold_load_store(sm, warp, now, cycles) + (Cycle)cycles + network->latency / 2;
    raise_time(&warp->accesses_done, ready_time(there, STALL_CLUSTER));
    return ready_time(there + network->latency / 2 + machine->operations.shared.latency, STALL_CLUSTER);
}

static ReadyTime play_constant(Sm *sm, TimedWarp *warp, const MachineOp *op, const Request *request,
                               Cycle now) {
    double cycles = (double)request->repeats * op->cycles;
    Cycle start = hold_load_store(sm, warp, now, cycles),
          done = start + op->latency + (Cycle)cycles - op->cycles;
    for (uint32_t i = 0; i < request->count; i++) {
        unsigned evicted;
        CacheLine *line = cache_touch(
            &sm->constants, warp->transactions.items[request->first + i] >> SECTORS_PER_LINE, &evicted);
        if (!line->present)
            line->ready = (uint32_t)start + warp->launch->machine->constant_cache.miss_latency;
        line->present = 1;
        done = (Cycle)line_arrival(line, (double)done);
    }
    return ready_time(done, STALL_SHARED);
}

static Traffic traffic_of(const MachineOp *op) {
    const Instruction *instruction = op->instruction;
    if (op->role == ROLE_SPILL) return op->results[0] == UNREAD_SLOT ? TRAFFIC_STORE : TRAFFIC_LOAD;
    if (instruction->opcode == OP_texture) return TRAFFIC_TEXTURE;
    if (instruction->opcode == OP_store) return TRAFFIC_STORE;
    if (instruction->opcode == OP_atomic || instruction->opcode == OP_atomic_128)
        return OPERATIONS[instruction->combine].work == WORK_FLOAT_ADD ? TRAFFIC_FLOAT_ATOMIC
                                                                       : TRAFFIC_ATOMIC;
    return instruction->access.order != ORDER_WEAK || instruction->access.cache == CACHE_SKIP_L1
               ? TRAFFIC_UNCACHED_LOAD
               : TRAFFIC_LOAD;
}

// The engine runs one SM after another, so a read may see a write from later in the window. It then waits as
// it would have had to: for the write's way to L2, and its own way back.
static Cycle order_with_other_sms(Chip *chip, const Sm *sm, const Transactions *transactions) {
    Cycle seen = 0, sent = port_request(&sm->port, sm->port.next - 1)->sent;
    for (uint32_t i = 0; i < transactions->count; i++) {
        Cycle *written = &chip->written_at[scatter(line_of(transactions->items[i]), WRITTEN_LINES)];
        seen = MAX(seen, *written);
        if (is_write(transactions->traffic)) *written = MAX(*written, sent);
    }
    return transactions->traffic == TRAFFIC_STORE ? 0 : seen + shortest_trip(chip->machine);
}

static ReadyTime play_global(Sm *sm, TimedWarp *warp, const MachineOp *op, Transactions transactions,
                             ReadyTime *copy, Cycle now) {
    const TimedLaunch *timed_launch = warp->launch;
    const Machine *machine = timed_launch->machine;
    double cycles = MAX(op->cycles, transactions.count * machine->l1.cycles_per_line);
    if (machine->l1.caches == CACHES_EVERYTHING)
        cycles = MAX(cycles, transactions.passes * machine->shared.cycles_per_pass);
    Cycle start = hold_load_store(sm, warp, now, cycles);
    RequestRanges ranges;
    Service service = port_access(&sm->port, machine, &transactions, start, &ranges, &warp->share->traffic);
    if (service.blocked > now) hold_back(sm, warp, service.blocked);
    if (!timed_launch->launch->program->only_reduces && op->role == ROLE_ACCESS &&
        is_seen_by_other_blocks(op->instruction)) {
        Cycle causal = order_with_other_sms(timed_launch->chip, sm, &transactions);
        service.done = MAX(service.done, causal);
    }
    if (ranges.count) await_replies(sm, (AwaitedReplies){.warp = warp, .op = op, .copy = copy}, &ranges);
    raise_time(&warp->accesses_done, ready_time(service.done, STALL_MEMORY));
    return ready_time(service.done + op->latency, STALL_MEMORY) | (ranges.count ? UNANSWERED : 0);
}

static ReadyTime play_request(Sm *sm, TimedWarp *warp, const MachineOp *op, const Request *request,
                              ReadyTime *copy, Cycle now) {
    if (op->operation == MACHINE_CONSTANT && request->count) return play_constant(sm, warp, op, request, now);
    if (request->count)
        return play_global(sm, warp, op,
                           (Transactions){warp->transactions.items + request->first, request->count,
                                          request->requests, request->bytes,
                                          op->combines_lanes ? 0 : request->repeats, traffic_of(op),
                                          op->results[0] != UNREAD_SLOT, request->passes, &warp->last_store},
                           copy, now);
    if (request->remote_sectors) return play_remote(sm, warp, op, request, now);
    if (request->passes) return play_shared(sm, warp, op, request, now);
    // No lane took part.
    if (op->unit != UNIT_LOAD_STORE) hold_load_store(sm, warp, now, op->cycles);
    return ready_time(now + warp->launch->machine->operations.move.latency, STALL_ARITHMETIC);
}

ReadyTime play_access(Sm *sm, TimedWarp *warp, const MachineOp *op, Cycle now) {
    if (op->role == ROLE_SPILL) {
        // Made-up addresses, far from any allocation: a line for each warp slot and spilled value.
        uint64_t slot =
            (uint64_t)sm->index * warp->launch->machine->sm.threads / WARP_SIZE + warp->warp->slot;
        Transaction line =
            transaction_of(LOCAL_WINDOW * 3 + (slot << 16 | op->request) * LINE_BYTES) | ALL_SECTORS;
        return play_global(sm, warp, op,
                           (Transactions){&line, 1, .bytes = LINE_BYTES, .traffic = traffic_of(op)}, NULL,
                           now);
    }
    if (op->request >= warp->unrun_request) run_stopped_access(sm, warp, now);
    const Request *request = &warp->requests[warp->first_request + op->request];
    ReadyTime *copy = request->is_async ? play_async_operation(warp) : NULL,
              result = play_request(sm, warp, op, request, copy, now);
    if (copy) raise_time(copy, result);
    return result;
}
