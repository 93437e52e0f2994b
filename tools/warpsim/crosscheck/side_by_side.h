// Replays a capture in the simulator and on the device together, and compares memory after each launch.
//
// The simulator goes first, so a kernel that would hang or fault never reaches the device. The device is then
// given the simulator's values, so that one launch's rounding does not count against the next.
#pragma once

#include "tools/warpsim/crosscheck/crosscheck.h"

bool replay_side_by_side(const Crosscheck *crosscheck, Subject *subject, Error *error);
