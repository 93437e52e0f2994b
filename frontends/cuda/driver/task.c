// Performs work, or hands it to the graph that its stream is being captured into.
#include "frontends/cuda/driver/work.h"

#include <string.h>

static CUresult work_perform(const Task *work, CUstream stream) {
    if (driver.fault) return CUDA_SUCCESS; // the rest of a graph is dropped, and the next call says why
    switch (work->kind) {
    case TASK_LAUNCH:
        TRY(launch_perform(&work->launch));
        timeline_launch(stream);
        break;
    case TASK_COPY: return copy_perform(&work->copy, stream);
    case TASK_FILL:
        TRY(fill_perform(&work->fill));
        timeline_copy(stream, work->fill.dst, 0,
                      work->fill.width * work->fill.height * work->fill.elementSize);
        break;
    case TASK_EVENT: event_perform(work->event, stream); break;
    case TASK_HOST:
        flush_output();
        work->host.fn(work->host.userData);
        break;
    case TASK_SEQUENCE: FOR_EACH (step, work->sequence) TRY(work_perform(step, stream));
    }
    return CUDA_SUCCESS;
}

CUresult stream_submit(CUstream stream, const Task *work) {
    TRY(stream_resolve(&stream));
    GraphCapture *capture = capture_find(stream->capture);
    if (!capture) return work_perform(work, stream);
    if (capture->is_invalidated) return CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
    graph_append(capture->graph, work_clone(work));
    capture_mark_loose(capture, stream, true);
    return CUDA_SUCCESS;
}

Task work_clone(const Task *work) {
    Task clone = *work;
    if (work->kind == TASK_LAUNCH) {
        size_t bytes = work->launch.parameter_bytes;
        clone.launch.shape.parameters = memcpy(allocate(bytes + 1, 1), work->launch.shape.parameters, bytes);
    } else if (work->kind == TASK_SEQUENCE) {
        clone = (Task){.kind = TASK_SEQUENCE, .origin = work->origin};
        FOR_EACH (step, work->sequence) ARRAY_PUSH(clone.sequence, work_clone(step));
    }
    return clone;
}

void work_release(Task *work) {
    if (work->kind == TASK_LAUNCH) free((void *)work->launch.shape.parameters);
    if (work->kind != TASK_SEQUENCE) return;
    FOR_EACH (step, work->sequence) work_release(step);
    free(work->sequence.items);
}
