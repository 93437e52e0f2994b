// The rules that instructions.def names, and the one that reads operations.def.
#pragma once

#include "frontends/ptx/lowering.h"

#define RULE(mnemonics, rule, ...) Rule rule;
#define LACKING(...)
#define LACKING_WORDS(...)
#include "frontends/ptx/instructions.def"
#undef RULE
#undef LACKING
#undef LACKING_WORDS

Rule lower_spelled;
// The lane operation with a spelling, such as "min.s32", or OP_COUNT. The order of its modifiers is free.
Opcode find_spelling(Frontend *frontend, const Token *words, size_t count);
// The operation spelled STEM.TYPE, for a rule that is built on it.
Opcode spelled_operation(Lowering *l, const char *stem, PtxType type);
// Appends the mnemonic of every spelling, each with a space after it.
void list_spelled_mnemonics(Text *text);

// The order and scope that a memory instruction names.
Access take_ordering(Lowering *l, Order unless_named);
void note_space(Lowering *l, Space space);
