#include "isa/operation.h"

const char *class_name(InstructionClass class) {
#define X(name, text) text,
    static const char *const NAMES[] = { INSTRUCTION_CLASSES(X) };
#undef X
    return NAMES[class];
}

InstructionClass work_class(Work work) {
#define X(name, class) CLASS_##class,
    static const InstructionClass CLASSES[] = { KINDS_OF_WORK(X) };
#undef X
    return CLASSES[work];
}

#define ROW(name, spellings, work, allows, count, result, ...) \
    {#name, 0, spellings, WORK_##work, ALLOWS_##allows, count, TYPE_##result, {__VA_ARGS__}},
#define LANE1(name, ptx, work, allows, r, a) ROW(name, ptx, work, allows, 1, r, TYPE_##a)
#define LANE2(name, ptx, work, allows, r, a, b) ROW(name, ptx, work, allows, 2, r, TYPE_##a, TYPE_##b)
#define LANE3(name, ptx, work, allows, r, a, b, c) \
    ROW(name, ptx, work, allows, 3, r, TYPE_##a, TYPE_##b, TYPE_##c)
#define LANE4(name, ptx, work, allows, r, a, b, c, d) \
    ROW(name, ptx, work, allows, 4, r, TYPE_##a, TYPE_##b, TYPE_##c, TYPE_##d)
#define STRUCTURAL(operation, its_traits) {.name = #operation, .traits = (its_traits), .spellings = ""},

const Operation OPERATIONS[OP_COUNT] = {
#include "isa/operations.def"
    STRUCTURAL_OPERATIONS(STRUCTURAL)};
