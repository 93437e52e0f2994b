// Says where an undefined value came from, and what it was used for. The finding is on the line where it
// arose, since that is where the mistake is, however many uses it has.
#include "sim/check/state.h"
#include "sim/engine/explain.h"

#include <stdlib.h>

static bool is_in_library(const Checker *checker, const Op *op) {
    const Body *body = checker->frame->routine->function->body;
    return body->statements[op->instruction->statement].location->file->is_library;
}

Provenance provenance_at(const Checker *checker, UndefinedKind kind, const Op *op, unsigned lane) {
    return (Provenance){user_location(checker->frame, op->instruction->statement),
                        .thread = (uint16_t)(checker->running->index * WARP_SIZE + lane),
                        .kind = (uint8_t)kind, .is_librarys = is_in_library(checker, op)};
}

static void describe_unwritten(const Checker *checker, Finding *finding, const Provenance *from,
                               const char *thread, const char *use) {
    char *element = describe_element(checker->launch, from->subject, from->bytes);
    Space space = space_of_address(from->subject);
    finding->message = format_string("%s reads %s, %s never written", thread, element,
                                     from->is_partial ? "part of which was" : "which was");
    finding->explanation = format_string(
        "%s On a GPU, %s memory starts with whatever was there before; only warpsim gives zeros.", use,
        space_name(space));
    finding->fix = copy_string(space == SPACE_GLOBAL
                                   ? "Fill it first, with cudaMemset or cudaMemcpy; their sizes are in bytes."
                                   : "Write every element that is read, those at the edges too.");
    free(element);
}

static void describe_absent_lane(Finding *finding, const Provenance *from, const char *thread,
                                 const char *use) {
    finding->message = format_string("%s shuffles a value from lane %u, which takes no part", thread,
                                     (unsigned)from->subject);
    finding->explanation = format_string(
        "%s A lane that the mask leaves out, or that has exited or does not exist, gives an undefined value.",
        use);
    finding->fix = copy_string("Use the result only where the source lane takes part; or let the whole warp "
                               "shuffle, with a neutral value in the spare lanes.");
}

static void describe_quotient(Finding *finding, const char *thread, const char *use) {
    finding->message = format_string("%s divides an integer by zero", thread);
    finding->explanation = format_string("%s A GPU does not stop, but the result means nothing.", use);
    finding->fix = copy_string("Test the divisor first.");
}

void report_use(Checker *checker, const Provenance *from, MarkUse use, const Op *op) {
    static const FindingKind KINDS[] = {[UNDEFINED_UNWRITTEN] = FINDING_UNINITIALIZED,
                                        [UNDEFINED_ABSENT_LANE] = FINDING_BAD_MASK,
                                        [UNDEFINED_QUOTIENT] = FINDING_DIVISION_BY_ZERO};
    static const char *const USES[] = {[USE_BRANCH] = "decides a branch",
                                       [USE_ADDRESS] = "decides an address",
                                       [USE_STORED] = "is stored",
                                       [USE_PRINTED] = "is printed",
                                       [USE_OPERAND] = "is used"};
    if (checker->running->block->has_barrier_error) return;
    // Libraries combine spare lanes' values too and then discard them, and under -G even a maximum branches.
    if (from->is_librarys && use == USE_BRANCH && is_in_library(checker, op)) return;
    Finding *finding = count_cause(
        checker, KINDS[from->kind], from->kind == UNDEFINED_QUOTIENT ? SEVERITY_WARNING : SEVERITY_ERROR,
        from->kind == UNDEFINED_UNWRITTEN ? array_at(checker, from->subject) : NULL, from->place, NULL,
        false);
    if (!finding) return;
    char *thread = describe_thread_of(checker->launch, from->thread,
                                      checker->launch->block_count > 1 ? &checker->block->index : NULL),
         *usage = format_string("The value %s on line %u.", USES[use],
                                user_location(checker->frame, op->instruction->statement)->line);
    if (from->kind == UNDEFINED_UNWRITTEN) describe_unwritten(checker, finding, from, thread, usage);
    if (from->kind == UNDEFINED_ABSENT_LANE) describe_absent_lane(finding, from, thread, usage);
    if (from->kind == UNDEFINED_QUOTIENT) describe_quotient(finding, thread, usage);
    free(thread);
    free(usage);
}
