// What would make a launch faster, with the line and the size of the estimated saving.
#pragma once

#include "models/occupancy.h"
#include "sim/observers/count_plan.h"

// Adds to the outcome's findings.
void give_advice(const Launch *launch, BlockDemand demand, Outcome *outcome);
