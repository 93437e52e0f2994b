// Contraction: which multiplies and adds ptxas fuses into one multiply-add, which rounds once.
//
// The rule was read from the SASS of ptxas 13.0 for sm_90. traces/hardware/contraction has a case for each
// clause, and an H100's answers.
//
//  - A product is an unguarded mul with no rounding mode or .sat, of f32, f64, f16 or bf16. A product of two
//    literals is folded instead, and one by 1 or -1 is only a copy. Copies and negations of it are followed,
//    except neg.bf16x2.
//  - It is fused only if that gets rid of the mul. So each use of it must be one operand of an add or sub
//    of the same type and .ftz, with no rounding mode; and no other value may reach that operand.
//  - The uses must be in the mul's basic block, unless a factor is a literal, a kernel parameter or in
//    constant memory: then fusing keeps no more registers live.
//  - Adds choose in program order: first among products with one use, then among all. Of two products an add
//    takes the one with fewer uses, or else its first operand. The other is then fused no more.
#pragma once

#include "isa/flow.h"

// The frontend puts a copy of each factor, which nothing reads, just before a mul for which this holds. A
// fused add reads the copy if the factor's own register has been overwritten by then.
bool may_be_contracted(Opcode opcode, unsigned modifiers);
enum { FACTORS = 2 };

// `instructions` is a copy of the body's, in which each fused add becomes a multiply-add with new sources
// from `arena`. Nothing else changes: a mul whose adds were all fused is left as dead code.
void contract(const Body *body, const Flow *flow, Instruction *instructions, Arena *arena);
