// One thing for a stream to do. It is performed at once, or kept in a graph to be performed later.
#pragma once

#include "frontends/cuda/driver/driver.h"

// Rows of bytes, in slices.
typedef struct {
    CUdeviceptr start;
    size_t pitch, rows_per_slice;
    bool must_be_on_device;
} CopyRegion;

typedef struct {
    CopyRegion to, from;
    size_t width, height, depth;
} Copy;

typedef struct {
    CUfunction function;
    WarpsimLaunch shape; // owns its parameters
    size_t parameter_bytes;
} KernelCall;

typedef enum { TASK_SEQUENCE, TASK_LAUNCH, TASK_COPY, TASK_FILL, TASK_HOST, TASK_EVENT } TaskKind;

typedef struct Task Task;
struct Task {
    TaskKind kind;
    CUgraphNode origin; // in an instantiated graph, the node that this came from
    union {
        ARRAY(Task) sequence;
        KernelCall launch;
        Copy copy;
        CUDA_MEMSET_NODE_PARAMS fill;
        CUDA_HOST_NODE_PARAMS host;
        CUevent event;
    };
};

// Borrows the work.
CUresult stream_submit(CUstream stream, const Task *work);
Task work_clone(const Task *work);
void work_release(Task *work);
// Takes over the work, as a node that follows the one added before it.
void graph_append(CUgraph graph, Task work);

// Each checks its arguments and fills in the work.
CUresult launch_prepare(Task *work, const CUDA_KERNEL_NODE_PARAMS *request);
CUresult copy_prepare(Task *work, const CUDA_MEMCPY3D *request);
CUresult fill_prepare(Task *work, const CUDA_MEMSET_NODE_PARAMS *request);

CUresult launch_perform(const KernelCall *launch);
CUresult copy_perform(const Copy *copy, CUstream stream);
CUresult fill_perform(const CUDA_MEMSET_NODE_PARAMS *fill);
void event_perform(CUevent event, CUstream stream);
