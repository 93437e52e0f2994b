#include "traces/record.h"

void record_release(LaunchRecord *record) {
    free((char *)record->lowered);
    record->lowered = NULL;
    free(record->counts.warps.items);
    free(record->counts.lines.items);
    free(record->counts.branches.items);
    record->counts = (LaunchCounts){.total = record->counts.total};
}
