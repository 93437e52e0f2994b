// Graphs, and the capture of streams into them.
#include "frontends/cuda/runtime/runtime.h"

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode) {
    return CALL(NEEDS_HEALTH, cuStreamBeginCapture(stream, (CUstreamCaptureMode)mode));
}
cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph) {
    return CALL(NEEDS_HEALTH, cuStreamEndCapture(stream, graph));
}
cudaError_t cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *status) {
    return CALL(NEEDS_CONTEXT, cuStreamIsCapturing(stream, (CUstreamCaptureStatus *)status));
}
cudaError_t cudaThreadExchangeStreamCaptureMode(enum cudaStreamCaptureMode *mode) {
    return CALL(NEEDS_LOCK, cuThreadExchangeStreamCaptureMode((CUstreamCaptureMode *)mode));
}

cudaError_t cudaGraphCreate(cudaGraph_t *graph, unsigned flags) {
    return CALL(NEEDS_CONTEXT, cuGraphCreate(graph, flags));
}
cudaError_t cudaGraphClone(cudaGraph_t *clone, cudaGraph_t graph) {
    return CALL(NEEDS_CONTEXT, cuGraphClone(clone, graph));
}
cudaError_t cudaGraphDestroy(cudaGraph_t graph) { return CALL(NEEDS_CONTEXT, cuGraphDestroy(graph)); }
cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count) {
    return CALL(NEEDS_CONTEXT, cuGraphGetNodes(graph, nodes, count));
}
cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count) {
    return CALL(NEEDS_CONTEXT, cuGraphGetRootNodes(graph, nodes, count));
}
cudaError_t cudaGraphGetEdges_v2(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to,
                                 cudaGraphEdgeData *edges, size_t *count) {
    return CALL(NEEDS_CONTEXT, cuGraphGetEdges(graph, from, to, (CUgraphEdgeData *)edges, count));
}

// Nodes

static CUresult translate_launch(const struct cudaKernelNodeParams *launch,
                                 CUDA_KERNEL_NODE_PARAMS *translated) {
    TRY(valid_if(launch));
    *translated = (CUDA_KERNEL_NODE_PARAMS){NULL,
                                            launch->gridDim.x,
                                            launch->gridDim.y,
                                            launch->gridDim.z,
                                            launch->blockDim.x,
                                            launch->blockDim.y,
                                            launch->blockDim.z,
                                            launch->sharedMemBytes,
                                            launch->kernelParams,
                                            .extra = launch->extra};
    return find_kernel(launch->func, &translated->func);
}

// As CALL, where `result` may use `launch` once it is `translated`.
#define CALL_ON_LAUNCH(result)                                                                       \
    ({                                                                                               \
        CUDA_KERNEL_NODE_PARAMS translated;                                                          \
        CUresult failure = CUDA_SUCCESS;                                                             \
        CALL(NEEDS_CONTEXT, (failure = translate_launch(launch, &translated)) ? failure : (result)); \
    })

static CUresult add_copy(WARPSIM_NEW_NODE, struct cudaMemcpy3DParms copy) {
    CUDA_MEMCPY3D translated;
    TRY(translate_copy(&copy, &translated));
    return cuGraphAddMemcpyNode(node, graph, after, count, &translated, NULL);
}

cudaError_t cudaGraphAddEmptyNode(WARPSIM_NEW_NODE) {
    return CALL(NEEDS_CONTEXT, cuGraphAddEmptyNode(node, graph, after, count));
}
cudaError_t cudaGraphAddKernelNode(WARPSIM_NEW_NODE, const struct cudaKernelNodeParams *launch) {
    return CALL_ON_LAUNCH(cuGraphAddKernelNode(node, graph, after, count, &translated));
}
cudaError_t cudaGraphAddMemcpyNode(WARPSIM_NEW_NODE, const struct cudaMemcpy3DParms *copy) {
    return CALL(NEEDS_CONTEXT,
                copy ? add_copy(node, graph, after, count, in_bytes(*copy)) : CUDA_ERROR_INVALID_VALUE);
}
cudaError_t cudaGraphAddMemcpyNode1D(WARPSIM_NEW_NODE, void *to, const void *from, size_t bytes,
                                     enum cudaMemcpyKind kind) {
    return CALL(NEEDS_CONTEXT,
                add_copy(node, graph, after, count, flat_copy(to, bytes, from, bytes, bytes, 1, kind)));
}
cudaError_t cudaGraphAddMemsetNode(WARPSIM_NEW_NODE, const struct cudaMemsetParams *fill) {
    return CALL(NEEDS_CONTEXT,
                cuGraphAddMemsetNode(node, graph, after, count, (const CUDA_MEMSET_NODE_PARAMS *)fill, NULL));
}
cudaError_t cudaGraphAddHostNode(WARPSIM_NEW_NODE, const struct cudaHostNodeParams *call) {
    return CALL(NEEDS_CONTEXT,
                cuGraphAddHostNode(node, graph, after, count, (const CUDA_HOST_NODE_PARAMS *)call));
}
cudaError_t cudaGraphAddEventRecordNode(WARPSIM_NEW_NODE, cudaEvent_t event) {
    return CALL(NEEDS_CONTEXT, cuGraphAddEventRecordNode(node, graph, after, count, event));
}
cudaError_t cudaGraphAddEventWaitNode(WARPSIM_NEW_NODE, cudaEvent_t event) {
    return CALL(NEEDS_CONTEXT, cuGraphAddEventWaitNode(node, graph, after, count, event));
}
cudaError_t cudaGraphAddChildGraphNode(WARPSIM_NEW_NODE, cudaGraph_t child) {
    return CALL(NEEDS_CONTEXT, cuGraphAddChildGraphNode(node, graph, after, count, child));
}
cudaError_t cudaGraphAddDependencies_v2(cudaGraph_t graph, const cudaGraphNode_t *from,
                                        const cudaGraphNode_t *to, const cudaGraphEdgeData *edges,
                                        size_t count) {
    return CALL(NEEDS_CONTEXT,
                cuGraphAddDependencies(graph, from, to, (const CUgraphEdgeData *)edges, count));
}
cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node, const struct cudaKernelNodeParams *launch) {
    return CALL_ON_LAUNCH(cuGraphKernelNodeSetParams(node, &translated));
}

// Instantiated graphs

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *ready, cudaGraph_t graph, unsigned long long flags) {
    return CALL(NEEDS_HEALTH, cuGraphInstantiate(ready, graph, flags));
}
cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t ready, cudaGraphNode_t node,
                                             const struct cudaKernelNodeParams *launch) {
    return CALL_ON_LAUNCH(cuGraphExecKernelNodeSetParams(ready, node, &translated));
}
cudaError_t cudaGraphExecUpdate(cudaGraphExec_t ready, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo *outcome) {
    return CALL(NEEDS_CONTEXT, cuGraphExecUpdate(ready, graph, (CUgraphExecUpdateResultInfo *)outcome));
}
cudaError_t cudaGraphUpload(cudaGraphExec_t ready, cudaStream_t stream) {
    return CALL(NEEDS_HEALTH, cuGraphUpload(ready, stream));
}
cudaError_t cudaGraphLaunch(cudaGraphExec_t ready, cudaStream_t stream) {
    return CALL(NEEDS_HEALTH, cuGraphLaunch(ready, stream));
}
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t ready) {
    return CALL(NEEDS_CONTEXT, cuGraphExecDestroy(ready));
}
