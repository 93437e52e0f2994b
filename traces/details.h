// What a page shows of one launch beyond its report: its PTX with counts, one block's every step, one SM's
// cycles, and occupancy curves. tools/web/page/data.js describes the JSON.
#pragma once

#include "sim/observers/steps.h"
#include "sim/timing/timeline.h"
#include "traces/listener.h"

typedef struct {
    const Launch *launch;
    const Outcome *outcome;
    const LaunchStalls *stalls;
    const Steps *steps;
    const Timeline *timeline;
} Details;

// Sends them as an attachment.
void details_send(Details details, const Listener *listener);
