// One kernel launch described by options, whether they come from a command line or a launch file.
#pragma once

#include "frontends/api/options.h"
#include "frontends/api/warpsim.h"
#include "traces/report.h"

// Gives the path of the kernel's code, which the caller frees, and adds the file's options.
bool launch_file_read(const JsonFile *file, char **source, Options *options, Error *error);

typedef struct PreparedLaunch PreparedLaunch;

// Checks the options against the kernel, and fills its buffers. It borrows all that it is given.
PreparedLaunch *launch_prepare(WarpsimDevice *device, WarpsimModule *module, const Options *options,
                               Error *error);
// Launches, then adds printed buffers and wrong results to the report, which the device's listener also
// feeds.
bool launch_perform(PreparedLaunch *launch, Report *report, Error *error);
void launch_free(PreparedLaunch *launch);
