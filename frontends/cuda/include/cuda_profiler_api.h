// The profiler's switches. They succeed and change nothing: every launch is in the report.
#ifndef WARPSIM_CUDA_PROFILER_API_H
#define WARPSIM_CUDA_PROFILER_API_H

#include "cuda_runtime_api.h" // declares cudaProfilerStart and cudaProfilerStop

#endif
