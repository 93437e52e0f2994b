// The ops with which --check holds a global or local access to the array that its pointer came from. Their
// operands are bases, which bases.c finds.
#pragma once

#include "sim/engine/program.h"

// A copy of an access's op, with its address's base as `result`.
Handler check_bounds;
// `offset` is where the array starts in the frame.
Handler set_local_base;
// After a subtraction. The sources are the base of its first term, and its result.
Handler keep_base_of_pointer;
// The sources are the bases of a subtraction's two terms.
Handler note_difference;
// The sources are a base and its pointer, which is bound for memory or another function.
Handler note_escape;
