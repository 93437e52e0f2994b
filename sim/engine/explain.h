// The words and places that findings are made of.
#pragma once

#include "sim/engine/finding.h"
#include "sim/engine/launch.h"

// Where the user's own code has a frame's statement: inside a library function, that is its caller.
const Location *user_location(const Frame *frame, uint32_t statement);
const Location *basic_block_location(const Frame *frame, const BasicBlock *bb); // of its ending

// Where an entry waits, or goes on from.
const Location *entry_location(const StackEntry *entry);

// Findings about a launch, and about one of its blocks, at a place. They take over the message.
Finding launch_finding(const Launch *launch, FindingKind kind, Severity severity, const Location *location,
                       char *message);
Finding block_finding(const Block *block, FindingKind kind, Severity severity, const Location *location,
                      char *message);
void set_other_place(Finding *finding, const Location *location);

// "warp 3", "lanes 0-7, 12".
void describe_set(Text *text, const char *noun, uint32_t members);
// "thread 5 of block (2,1)". The caller frees it.
char *describe_thread(const Warp *warp, unsigned lane);
// The same for any thread, by its number in its block; the block is left out if it is NULL.
char *describe_thread_of(const Launch *launch, uint32_t thread, const uint64_t *block);
// Its name, or "argument 0", or its address. Free it.
char *describe_allocation(const Launch *launch, const Allocation *allocation);
// "tile[33]" or "element 5 of argument 0", for a generic address that is in bounds. Free it.
char *describe_element(const Launch *launch, uint64_t address, unsigned element_bytes);

// A line for each place where some of the block's lanes are, and what they wait for there.
void describe_whereabouts(Text *text, const Block *block);
