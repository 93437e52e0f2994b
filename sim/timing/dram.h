// A DRAM channel with an open-page policy: a bus that moves one transfer at a time, and a latency that varies
// with the address, the load and refresh.
#pragma once

#include "sim/timing/memory_request.h"
#include "sim/timing/server.h"

enum { OPEN_ROWS = 64 };

typedef struct {
    const Machine *machine;
    double cycles_per_byte;
    Server bus;
    uint32_t open_rows[OPEN_ROWS]; // by bank
    Cycle near_latency;
    double load;      // the share of recent time that the bus was busy
    double busy_then; // the bus's total when that was worked out
    Cycle then, start;
} Dram;

// `share` is the part of the SMs that is simulated.
void dram_start(Dram *dram, const Machine *machine, double share, Cycle now);
void dram_measure_load(Dram *dram, Cycle now);
// Queues some sectors of a line on the bus, for a request's sake, and makes that wait.
void dram_transfer(Dram *dram, MemoryRequest *request, uint64_t line, unsigned sectors, bool is_write_back);
// Of a request's line, for an SM on the side of L2 that is its home.
double dram_latency(const Dram *dram, const MemoryRequest *request);
// Widens a set of sectors to what DRAM reads at once: a line, a sector, or an aligned pair of sectors.
unsigned fetched_sectors(const Machine *machine, unsigned sectors);

// No reply comes sooner after its request, from DRAM or from L2.
Cycle shortest_trip(const Machine *machine);
