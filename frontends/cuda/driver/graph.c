// Graphs. Instantiating one puts its nodes in an order that respects their dependencies, as one sequence.
#include "frontends/cuda/driver/work.h"

struct CUgraphNode_st {
    HandleKind kind;
    CUgraph graph;
    size_t index;
    ARRAY(size_t) after; // indices of the nodes that it waits for
    Task work;
};

struct CUgraph_st {
    HandleKind kind;
    ARRAY(CUgraphNode) nodes;
};

struct CUgraphExec_st {
    HandleKind kind;
    Task steps;
};

static CUresult check_graph(CUgraph graph) {
    return valid_if(handle_check(graph, HANDLE_GRAPH) == CUDA_SUCCESS);
}
static CUresult check_ready(CUgraphExec ready) {
    return valid_if(handle_check(ready, HANDLE_READY_GRAPH) == CUDA_SUCCESS);
}

static CUresult check_nodes(CUgraph graph, const CUgraphNode *nodes, size_t count) {
    TRY(check_graph(graph));
    for (size_t i = 0; i < count; i++)
        TRY(valid_if(nodes && handle_check(nodes[i], HANDLE_NODE) == CUDA_SUCCESS &&
                     nodes[i]->graph == graph));
    return CUDA_SUCCESS;
}

static CUgraphNode node_create(CUgraph graph, Task work) {
    CUgraphNode node = handle_create(HANDLE_NODE, sizeof *node);
    *node = (struct CUgraphNode_st){HANDLE_NODE, graph, graph->nodes.count, .work = work};
    ARRAY_PUSH(graph->nodes, node);
    return node;
}

void graph_append(CUgraph graph, Task work) {
    CUgraphNode node = node_create(graph, work);
    if (node->index) ARRAY_PUSH(node->after, node->index - 1);
}

// Ordering

typedef enum { UNSEEN, WAITING, PLACED } Mark;

static bool place_node(CUgraphNode node, Mark *marks, Task *steps) {
    if (marks[node->index] != UNSEEN) return marks[node->index] == PLACED;
    marks[node->index] = WAITING;
    FOR_EACH (earlier, node->after)
        if (!place_node(node->graph->nodes.items[*earlier], marks, steps)) return false;
    marks[node->index] = PLACED;
    Task step = work_clone(&node->work);
    step.origin = node;
    ARRAY_PUSH(steps->sequence, step);
    return true;
}

static CUresult put_in_order(CUgraph graph, Task *steps) {
    TRY(check_graph(graph));
    *steps = (Task){.kind = TASK_SEQUENCE};
    Mark *marks = allocate(graph->nodes.count + 1, sizeof *marks);
    bool ok = true;
    FOR_EACH (node, graph->nodes) ok = ok && place_node(*node, marks, steps);
    free(marks);
    if (ok) return CUDA_SUCCESS;
    work_release(steps);
    return call_refuse(CUDA_ERROR_INVALID_VALUE, NULL, "the graph's dependencies form a cycle");
}

// Building

CUresult cuGraphCreate(CUgraph *graph, unsigned flags) {
    ENTER(NEEDS_DEVICE);
    TRY(valid_if(!flags));
    return GIVE(graph, handle_create(HANDLE_GRAPH, sizeof **graph));
}

CUresult cuGraphClone(CUgraph *clone, CUgraph graph) {
    ENTER(NEEDS_DEVICE);
    TRY(check_graph(graph));
    TRY(cuGraphCreate(clone, 0));
    FOR_EACH (node, graph->nodes) {
        CUgraphNode twin = node_create(*clone, work_clone(&(*node)->work));
        FOR_EACH (earlier, (*node)->after) ARRAY_PUSH(twin->after, *earlier);
    }
    return CUDA_SUCCESS;
}

CUresult cuGraphDestroy(CUgraph graph) {
    ENTER(NEEDS_DEVICE);
    TRY(check_graph(graph));
    FOR_EACH (node, graph->nodes) {
        work_release(&(*node)->work);
        free((*node)->after.items);
        handle_destroy(*node);
    }
    free(graph->nodes.items);
    handle_destroy(graph);
    return CUDA_SUCCESS;
}

CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode *nodes, size_t *count) {
    ENTER(NEEDS_DEVICE);
    TRY(check_graph(graph));
    TRY(valid_if(count));
    for (size_t i = 0; nodes && i < *count; i++)
        nodes[i] = i < graph->nodes.count ? graph->nodes.items[i] : NULL;
    *count = nodes ? MIN(*count, graph->nodes.count) : graph->nodes.count;
    return CUDA_SUCCESS;
}

// Takes over the work.
static CUresult add_node(WARPSIM_NEW_CU_NODE, Task work) {
    if (!node || check_nodes(graph, after, count)) {
        work_release(&work);
        return CUDA_ERROR_INVALID_VALUE;
    }
    CUgraphNode added = node_create(graph, work);
    for (size_t i = 0; i < count; i++) ARRAY_PUSH(added->after, after[i]->index);
    return GIVE(node, added); // last, since `after` may be the same variable
}

CUresult cuGraphAddEmptyNode(WARPSIM_NEW_CU_NODE) {
    ENTER(NEEDS_DEVICE);
    return add_node(node, graph, after, count, (Task){.kind = TASK_SEQUENCE});
}

CUresult cuGraphAddKernelNode(WARPSIM_NEW_CU_NODE, const CUDA_KERNEL_NODE_PARAMS *launch) {
    ENTER(NEEDS_DEVICE);
    Task work;
    TRY(launch_prepare(&work, launch));
    return add_node(node, graph, after, count, work);
}

CUresult cuGraphAddMemcpyNode(WARPSIM_NEW_CU_NODE, const CUDA_MEMCPY3D *copy, UNUSED CUcontext context) {
    ENTER(NEEDS_DEVICE);
    Task work;
    TRY(copy_prepare(&work, copy));
    return add_node(node, graph, after, count, work);
}

CUresult cuGraphAddMemsetNode(WARPSIM_NEW_CU_NODE, const CUDA_MEMSET_NODE_PARAMS *fill,
                              UNUSED CUcontext context) {
    ENTER(NEEDS_DEVICE);
    Task work;
    TRY(fill_prepare(&work, fill));
    return add_node(node, graph, after, count, work);
}

CUresult cuGraphAddHostNode(WARPSIM_NEW_CU_NODE, const CUDA_HOST_NODE_PARAMS *call) {
    ENTER(NEEDS_DEVICE);
    TRY(valid_if(call && call->fn));
    return add_node(node, graph, after, count, (Task){.kind = TASK_HOST, .host = *call});
}

CUresult cuGraphAddChildGraphNode(WARPSIM_NEW_CU_NODE, CUgraph child) {
    ENTER(NEEDS_DEVICE);
    Task work;
    TRY(put_in_order(child, &work));
    return add_node(node, graph, after, count, work);
}

// Data on an edge only lets a node start sooner.
CUresult cuGraphAddDependencies(CUgraph graph, const CUgraphNode *from, const CUgraphNode *to,
                                UNUSED const CUgraphEdgeData *edges, size_t count) {
    ENTER(NEEDS_DEVICE);
    TRY(check_nodes(graph, from, count));
    TRY(check_nodes(graph, to, count));
    for (size_t i = 0; i < count; i++) ARRAY_PUSH(to[i]->after, from[i]->index);
    return CUDA_SUCCESS;
}

static CUresult replace_launch(Task *work, const CUDA_KERNEL_NODE_PARAMS *launch) {
    Task replacement;
    TRY(valid_if(work->kind == TASK_LAUNCH));
    TRY(launch_prepare(&replacement, launch));
    replacement.launch.shape.cooperative = work->launch.shape.cooperative;
    work_release(work);
    work->launch = replacement.launch;
    return CUDA_SUCCESS;
}

CUresult cuGraphKernelNodeSetParams(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS *launch) {
    ENTER(NEEDS_DEVICE);
    TRY(valid_if(handle_check(node, HANDLE_NODE) == CUDA_SUCCESS));
    return replace_launch(&node->work, launch);
}

// Instantiated graphs

CUresult cuGraphInstantiateWithFlags(CUgraphExec *ready, CUgraph graph, UNUSED unsigned long long flags) {
    ENTER(NEEDS_HEALTH);
    Task steps;
    TRY(valid_if(ready));
    TRY(put_in_order(graph, &steps));
    *ready = handle_create(HANDLE_READY_GRAPH, sizeof **ready);
    (*ready)->steps = steps;
    return CUDA_SUCCESS;
}

CUresult cuGraphExecKernelNodeSetParams(CUgraphExec ready, CUgraphNode node,
                                        const CUDA_KERNEL_NODE_PARAMS *launch) {
    ENTER(NEEDS_DEVICE);
    TRY(check_ready(ready));
    FOR_EACH (step, ready->steps.sequence)
        if (step->origin == node) return replace_launch(step, launch);
    return CUDA_ERROR_INVALID_VALUE;
}

static bool have_same_shape(const Task *a, const Task *b) {
    if (a->sequence.count != b->sequence.count) return false;
    for (size_t i = 0; i < a->sequence.count; i++)
        if (a->sequence.items[i].kind != b->sequence.items[i].kind) return false;
    return true;
}

CUresult cuGraphExecUpdate(CUgraphExec ready, CUgraph graph, CUgraphExecUpdateResultInfo *outcome) {
    ENTER(NEEDS_DEVICE);
    TRY(check_ready(ready));
    Task steps;
    TRY(put_in_order(graph, &steps));
    bool fits = have_same_shape(&steps, &ready->steps);
    for (size_t i = 0; fits && i < steps.sequence.count; i++)
        steps.sequence.items[i].origin = ready->steps.sequence.items[i].origin;
    work_release(fits ? &ready->steps : &steps);
    if (fits) ready->steps = steps;
    if (outcome)
        *outcome = (CUgraphExecUpdateResultInfo){
            .result = fits ? CU_GRAPH_EXEC_UPDATE_SUCCESS : CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED};
    return fits ? CUDA_SUCCESS : CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE;
}

CUresult cuGraphUpload(CUgraphExec ready, CUstream stream) {
    ENTER(NEEDS_HEALTH);
    TRY(stream_resolve(&stream));
    return check_ready(ready);
}

CUresult cuGraphLaunch(CUgraphExec ready, CUstream stream) {
    ENTER(NEEDS_HEALTH);
    TRY(check_ready(ready));
    return stream_submit(stream, &ready->steps);
}

CUresult cuGraphExecDestroy(CUgraphExec ready) {
    ENTER(NEEDS_DEVICE);
    TRY(check_ready(ready));
    work_release(&ready->steps);
    handle_destroy(ready);
    return CUDA_SUCCESS;
}
