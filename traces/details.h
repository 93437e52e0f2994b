// What a page shows of one launch beyond its report: its PTX with counts, one block's every step, one SM's
// cycles, and occupancy curves. tools/warpsim/page/data.js describes the JSON.
#pragma once

#include "models/occupancy.h"
#include "sim/timing/chip.h"
#include "traces/listener.h"
#include "traces/recorded_part.h"

typedef struct Details Details;

// The program must be built for a StatementWatch. Later kernels, by `ordinal` from 1, get less room.
Details *details_attach(Launch *launch, RecordedPart part, uint32_t ordinal);
void details_add_span(Details *details, const WarpSpan *span);
// Sends them as an attachment, and frees them.
void details_finish(Details *details, const Outcome *outcome, const TimingResult *timed, BlockDemand demand,
                    const Listener *listener);
