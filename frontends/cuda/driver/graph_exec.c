// Instantiated graphs. One keeps its own copy of the nodes and their dependencies.
#include "frontends/cuda/driver/task.h"

#include <string.h>

struct CUgraphExec_st {
    HandleKind kind;
    Task graph;
};

static CUresult check_ready(CUgraphExec ready) {
    return valid_if(handle_check(ready, HANDLE_READY_GRAPH) == CUDA_SUCCESS);
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *ready, CUgraph graph, UNUSED unsigned long long flags) {
    ENTER(NEEDS_HEALTH);
    Task task;
    TRY(valid_if(ready));
    TRY(graph_prepare(&task, graph));
    *ready = handle_create(HANDLE_READY_GRAPH, sizeof **ready);
    (*ready)->graph = task;
    return CUDA_SUCCESS;
}

CUresult cuGraphExecKernelNodeSetParams(CUgraphExec ready, CUgraphNode node,
                                        const CUDA_KERNEL_NODE_PARAMS *launch) {
    ENTER(NEEDS_DEVICE);
    TRY(check_ready(ready));
    FOR_EACH (step, ready->graph.steps)
        if (step->origin == node) return launch_replace(&step->task, launch);
    return CUDA_ERROR_INVALID_VALUE;
}

static CUgraphExecUpdateResult compare_shapes(Steps a, Steps b) {
    if (a.count != b.count) return CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED;
    for (size_t i = 0; i < a.count; i++) {
        const Step *old = &a.items[i], *new = &b.items[i];
        size_t bytes = old->after.count * sizeof *old->after.items;
        if (old->after.count != new->after.count ||
            (bytes && memcmp(old->after.items, new->after.items, bytes) != 0))
            return CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED;
        if (old->task.kind != new->task.kind) return CU_GRAPH_EXEC_UPDATE_ERROR_NODE_TYPE_CHANGED;
        CUgraphExecUpdateResult inner = old->task.kind == TASK_GRAPH
                                            ? compare_shapes(old->task.steps, new->task.steps)
                                            : CU_GRAPH_EXEC_UPDATE_SUCCESS;
        if (inner) return inner;
    }
    return CU_GRAPH_EXEC_UPDATE_SUCCESS;
}

CUresult cuGraphExecUpdate(CUgraphExec ready, CUgraph graph, CUgraphExecUpdateResultInfo *outcome) {
    ENTER(NEEDS_DEVICE);
    TRY(check_ready(ready));
    Task update;
    TRY(graph_prepare(&update, graph));
    CUgraphExecUpdateResult difference = compare_shapes(ready->graph.steps, update.steps);
    if (outcome) *outcome = (CUgraphExecUpdateResultInfo){.result = difference};
    if (difference) {
        task_release(&update);
        return CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE;
    }
    for (size_t i = 0; i < update.steps.count; i++)
        update.steps.items[i].origin = ready->graph.steps.items[i].origin;
    task_release(&ready->graph);
    ready->graph = update;
    return CUDA_SUCCESS;
}

CUresult cuGraphUpload(CUgraphExec ready, CUstream stream) {
    ENTER(NEEDS_HEALTH);
    TRY(stream_use(&stream));
    return check_ready(ready);
}

// What the nodes name may have been destroyed since.
static CUresult check_steps(Steps steps) {
    FOR_EACH (step, steps) {
        const Task *task = &step->task;
        if (task->kind == TASK_GRAPH) TRY(check_steps(task->steps));
        if (task->kind == TASK_LAUNCH) TRY(function_load(task->launch.function));
        if (task->kind == TASK_RECORD || task->kind == TASK_WAIT)
            TRY(handle_check(task->event, HANDLE_EVENT));
    }
    return CUDA_SUCCESS;
}

CUresult cuGraphLaunch(CUgraphExec ready, CUstream stream) {
    ENTER(NEEDS_HEALTH);
    TRY(check_ready(ready));
    TRY(stream_use(&stream));
    TRY(stream_forbid_capture(stream));
    TRY(check_steps(ready->graph.steps));
    return task_enqueue(stream, &ready->graph);
}

CUresult cuGraphExecDestroy(CUgraphExec ready) {
    ENTER(NEEDS_DEVICE);
    TRY(check_ready(ready));
    task_release(&ready->graph);
    handle_destroy(ready);
    return CUDA_SUCCESS;
}
