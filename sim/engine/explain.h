// The words and places that findings are made of.
#pragma once

#include "sim/engine/state.h"

// Where the user's own code has a frame's statement: inside a library function, that is its caller.
const Location *user_location(const Frame *frame, uint32_t statement);
const Location *basic_block_location(const Frame *frame, const BasicBlock *bb); // of its ending

// A finding about one block, at a place. It takes over the message.
Finding block_finding(const Worker *worker, const Block *block, FindingKind kind, Severity severity,
                      const Location *location, char *message);
void set_other_place(Finding *finding, const Location *location);

// Stops the running warp's launch at an op. The caller may add an explanation and a fix to the result.
PRINTF_LIKE(4) Finding *raise_fault(Worker *worker, const Op *op, FindingKind kind, const char *format, ...);

// "warp 3", "lanes 0-7, 12".
void describe_set(Text *text, const char *noun, uint32_t members);
// "thread 5 of block (2,1)", for a lane of the running warp. The caller frees it.
char *describe_thread(const Worker *worker, unsigned lane);
// The same for any thread, by its number in its block; the block is left out if it is NULL.
char *describe_thread_of(const Launch *launch, uint32_t thread, const uint64_t *block);
// "tile[33]" or "element 5 of argument 0", for a generic address that the running warp may use. Free it.
char *describe_element(const Worker *worker, uint64_t address, unsigned element_bytes);

// A line for each place where some of the block's lanes are, and what they wait for there.
void describe_whereabouts(Text *text, const Block *block);
