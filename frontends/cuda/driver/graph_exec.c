// Instantiated graphs. One keeps its own copy of the nodes and their dependencies.
//
// A launch spreads the nodes over queues, so that branches run at the same time. A node goes on in the queue
// of a predecessor, if no other node has; otherwise it takes a side queue. It waits for each predecessor's
// clock.
#include "frontends/cuda/driver/order.h"

#include <string.h>

enum { MOST_SIDE_QUEUES = 128 }; // further branches share them

struct CUgraphExec_st {
    HandleKind kind;
    Task graph;
    ARRAY(Stream *) side_queues;
    int priority;              // theirs
    size_t branches;           // that the launch in hand has begun
    StreamClock latest_launch; // which the next one follows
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

static void release_side_queues(CUgraphExec ready) {
    FOR_EACH (queue, ready->side_queues) order_close_queue(*queue);
    ready->side_queues.count = 0;
}

static Stream *take_side_queue(CUgraphExec ready) {
    size_t index = ready->branches++ % MOST_SIDE_QUEUES;
    if (index == ready->side_queues.count)
        ARRAY_PUSH(ready->side_queues, stream_open(driver.gpu, ready->priority));
    return ready->side_queues.items[index];
}

typedef struct {
    Stream *queue; // NULL once a successor has gone on in it
    StreamClock clock;
} StepEnd;

// Unless a queue has been found already, takes the one in which `earlier` is the last.
static Stream *inherit(StepEnd *earlier, Stream *queue) {
    if (queue) return queue;
    queue = earlier->queue;
    earlier->queue = NULL;
    return queue;
}

static void enqueue_steps(CUgraphExec ready, Stream *origin, Steps steps) {
    StepEnd *ends = allocate(steps.count + 1, sizeof *ends), *start = &ends[steps.count];
    start->queue = origin;
    stream_clock_join(&start->clock, stream_clock(origin));
    for (size_t i = 0; i < steps.count; i++) {
        const Step *step = &steps.items[i];
        Stream *queue = step->after.count ? NULL : inherit(start, NULL);
        FOR_EACH (earlier, step->after) queue = inherit(&ends[*earlier], queue);
        if (!queue) queue = take_side_queue(ready);
        stream_wait(queue, &start->clock);
        FOR_EACH (earlier, step->after) stream_wait(queue, &ends[*earlier].clock);
        if (step->task.kind == TASK_GRAPH)
            enqueue_steps(ready, queue, step->task.steps);
        else
            task_enqueue(queue, &step->task);
        ends[i].queue = queue;
        stream_clock_join(&ends[i].clock, stream_clock(queue));
    }
    for (StepEnd *end = ends; end <= start; end++) {
        stream_wait(origin, &end->clock);
        free(end->clock.items);
    }
    free(ends);
}

CUresult cuGraphLaunch(CUgraphExec ready, CUstream stream) {
    ENTER(NEEDS_HEALTH);
    TRY(check_ready(ready));
    TRY(stream_use(&stream));
    TRY(stream_forbid_capture(stream));
    TRY(check_steps(ready->graph.steps));
    if (ready->priority != stream->priority) release_side_queues(ready);
    ready->priority = stream->priority;
    ready->branches = 0;
    submission_begin(stream);
    stream_wait(stream->queue, &ready->latest_launch);
    enqueue_steps(ready, stream->queue, ready->graph.steps);
    stream_clock_join(&ready->latest_launch, stream_clock(stream->queue));
    submission_end(stream, false);
    return CUDA_SUCCESS;
}

CUresult cuGraphExecDestroy(CUgraphExec ready) {
    ENTER(NEEDS_DEVICE);
    TRY(check_ready(ready));
    task_release(&ready->graph);
    release_side_queues(ready);
    free(ready->side_queues.items);
    free(ready->latest_launch.items);
    handle_destroy(ready);
    return CUDA_SUCCESS;
}
