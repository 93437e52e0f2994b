// Catches the host's accesses to managed and pinned memory with work in flight, by page protection. The
// simulator itself uses a second mapping.
//
// A page is guarded only if one task uses every allocated byte of it. So each fault is a race, a neighbour is
// never blamed or slowed, and a correct program never passes a guarded page to a system call, which would
// fail and not fault.
#include "frontends/cuda/driver/order.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_GUARDS = 4096 }; // each may split a mapping, and a process has only so many

typedef struct {
    uint64_t start, end;
    bool task_writes;
    CheckedTask *checked;
} Guard;

static ARRAY(Guard) guards;
static struct sigaction program_action;
static bool is_handling;

static void protect(uint64_t start, uint64_t end, int protection) {
    if (start < end) mprotect(pointer_to(start), end - start, protection);
}

// Gives a range the protection that the guards call for. The stricter goes last.
static void refresh(uint64_t start, uint64_t end) {
    protect(start, end, PROT_READ | PROT_WRITE);
    for (int writes = 0; writes <= 1; writes++)
        FOR_EACH (guard, guards)
            if (guard->task_writes == writes)
                protect(MAX(start, guard->start), MIN(end, guard->end), writes ? PROT_NONE : PROT_READ);
}

void lift_guards(const StreamClock *clock) {
    size_t count = guards.count;
    guards.count = 0;
    for (size_t i = 0; i < count; i++) { // those that stay go to the front
        Guard guard = guards.items[i];
        if (clock_includes(clock, &guard.checked->operation)) continue;
        guards.items[i] = guards.items[guards.count];
        guards.items[guards.count++] = guard;
    }
    for (size_t i = guards.count; i < count; i++) {
        const Guard *lifted = &guards.items[i];
        if (memory_find(session_memory(driver.device), lifted->start, 1)) refresh(lifted->start, lifted->end);
        operation_release(&lifted->checked->operation);
    }
}

// Faults

// Whether the fault was a guard's, even one that another thread has lifted since.
static bool explain_fault(uint64_t address, const void *context) {
    const Allocation *allocation = memory_nearest(session_memory(driver.device), address);
    const Guard *cause = NULL;
    FOR_EACH (guard, guards)
        if (address >= guard->start && address < guard->end &&
            (!cause || guard->task_writes >= cause->task_writes))
            cause = guard;
    if (!allocation || !has_second_mapping(allocation)) return false;
    if (!cause) return allocation_holds(allocation, address, 1);
    if (!driver.is_forked && allocation_holds(allocation, address, 1))
        report_host_race(site_of_signal(context), address, cause->checked, cause->task_writes);
    // One wait would mend it all, so the rest of that work is not reported.
    StreamOperation *operation = operation_retain(&cause->checked->operation);
    lift_guards(&operation->clock);
    operation_release(operation);
    return true;
}

// Returning repeats the access. Any other fault then goes to the handler that was there before.
static void on_fault(int number, siginfo_t *cause, void *context) {
    int program_errno = errno;
    CUresult entered = call_begin("a host access", NEEDS_LOCK);
    if (cause->si_code != SEGV_ACCERR || !explain_fault(address_of(cause->si_addr), context)) {
        sigaction(number, &program_action, NULL);
        is_handling = false;
        if (cause->si_code <= 0) raise(number);
    }
    call_end(&entered);
    errno = program_errno;
}

void let_guards_interrupt(void) {
    sigset_t faults;
    sigemptyset(&faults);
    sigaddset(&faults, SIGSEGV);
    pthread_sigmask(SIG_UNBLOCK, &faults, NULL);
}

// Guarding

// A task takes over the like guard of one that it follows, so a loop of launches needs no system calls.
static void add_guard(Guard added) {
    uint64_t page_bytes = (uint64_t)getpagesize();
    added.start = round_up(added.start, page_bytes);
    added.end -= added.end % page_bytes;
    if (added.start >= added.end) return;
    FOR_EACH (guard, guards) {
        if (guard->start != added.start || guard->end != added.end ||
            guard->task_writes != added.task_writes ||
            !clock_includes(&added.checked->operation.clock, &guard->checked->operation))
            continue;
        operation_retain(&added.checked->operation);
        operation_release(&guard->checked->operation);
        *guard = added;
        return;
    }
    if (guards.count == MOST_GUARDS) return;
    if (!is_handling)
        sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO},
                  &program_action);
    is_handling = true;
    operation_retain(&added.checked->operation);
    ARRAY_PUSH(guards, added);
    refresh(added.start, added.end);
}

static int compare_guards(const void *first, const void *second) {
    const Guard *a = first, *b = second;
    return a->task_writes != b->task_writes ? a->task_writes - b->task_writes
                                            : compare_addresses(a->start, b->start);
}

void guard_pages(CheckedTask *checked) {
    const Memory *memory = session_memory(driver.device);
    if (!memory->used[MEMORY_MANAGED] && !memory->used[MEMORY_HOST]) return;
    ARRAY(Guard) filled = {0};
    FOR_EACH (patch, checked->operation.footprint.patches) {
        uint64_t start = patch_start(*patch);
        const Allocation *allocation = memory_find(memory, start, 1);
        if (!allocation || !has_second_mapping(allocation) || allocation->is_internal) continue;
        uint64_t left = allocation->start + allocation->bytes - start;
        uint64_t end =
            left > PATCH_BYTES ? start + PATCH_BYTES : round_up(start + left, (size_t)getpagesize());
        if (patch_covers(*patch, MIN(left, (uint64_t)PATCH_BYTES)))
            ARRAY_PUSH(filled, (Guard){start, end, is_writing(patch_use(*patch)), checked});
    }
    if (!filled.count) return;
    qsort(filled.items, filled.count, sizeof *filled.items, compare_guards);
    Guard run = filled.items[0];
    FOR_EACH (page, filled) {
        if (page->task_writes != run.task_writes || page->start > run.end) add_guard(run), run = *page;
        run.end = page->end;
    }
    add_guard(run);
    free(filled.items);
}
