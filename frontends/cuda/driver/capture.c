// Stream capture: the work that a stream is given becomes the nodes of a graph, and does not run.
//
// Each captured stream has its tails, the nodes that its next one will depend on. An event takes a copy of
// its stream's tails, and a stream that waits for the event joins the capture and adds them to its own. At
// the end, the origin must have come to depend on every node.
#include "frontends/cuda/driver/task.h"

static _Thread_local CUstreamCaptureMode thread_mode;

static GraphCapture *capture_find(uint64_t id) {
    FOR_EACH (capture, driver.captures)
        if ((*capture)->id == id) return *capture;
    return NULL;
}

static void capture_end(GraphCapture *capture) {
    FOR_EACH (stream, driver.streams)
        if ((*stream)->capture == capture) (*stream)->capture = NULL, (*stream)->tails.count = 0;
    FOR_EACH (other, driver.captures)
        if (*other == capture) *other = driver.captures.items[--driver.captures.count];
    free(capture);
}

void capture_abandon(GraphCapture *capture) {
    cuGraphDestroy(capture->graph);
    capture_end(capture);
}

// What is forbidden

static bool invalidate(GraphCapture *capture) {
    if (capture) capture->is_invalidated = true;
    return capture != NULL;
}

static CUresult refuse_unsupported(void) {
    return call_refuse(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "End the capture first.",
                       "a graph cannot hold this call, and a stream is being captured");
}

static CUresult refuse_implicit(void) {
    return call_refuse(CUDA_ERROR_STREAM_CAPTURE_IMPLICIT,
                       "Name the captured stream in this call, and copy asynchronously.",
                       "the legacy default stream would wait for a stream that is being captured");
}

CUresult stream_forbid_capture(CUstream stream) {
    return invalidate(stream->capture) ? refuse_unsupported() : CUDA_SUCCESS;
}

CUresult context_forbid_capture(CUcontext context) {
    bool is_forbidden = false;
    FOR_EACH (capture, driver.captures)
        if ((*capture)->origin->context == context) is_forbidden = invalidate(*capture);
    return is_forbidden ? refuse_unsupported() : CUDA_SUCCESS;
}

CUresult capture_forbid_unsafe_call(void) {
    bool is_forbidden = false;
    FOR_EACH (capture, driver.captures) {
        CUstreamCaptureMode laxer = MAX((*capture)->mode, thread_mode);
        if (laxer == CU_STREAM_CAPTURE_MODE_GLOBAL || (laxer == CU_STREAM_CAPTURE_MODE_THREAD_LOCAL &&
                                                       pthread_equal((*capture)->thread, pthread_self())))
            is_forbidden = invalidate(*capture);
    }
    return is_forbidden ? refuse_unsupported() : CUDA_SUCCESS;
}

static bool holds_up(CUstream stream, CUstream legacy) {
    return stream->capture && stream->context == legacy->context && is_blocking(stream);
}

CUresult legacy_forbid_capture(CUstream legacy) {
    bool is_forbidden = false;
    FOR_EACH (stream, driver.streams)
        if (holds_up(*stream, legacy)) is_forbidden = invalidate((*stream)->capture);
    return is_forbidden ? refuse_implicit() : CUDA_SUCCESS;
}

static CUresult refuse_stale_event(void) {
    return call_refuse(CUDA_ERROR_INVALID_VALUE, "Record the event again.",
                       "the event was last recorded in a capture that has ended or failed");
}

CUresult event_forbid_capture(CUevent event, bool invalidates) {
    if (!event->capture) return CUDA_SUCCESS;
    GraphCapture *capture = capture_find(event->capture);
    if (!capture) return refuse_stale_event();
    capture->is_invalidated |= invalidates;
    return call_refuse(CUDA_ERROR_CAPTURED_EVENT, NULL,
                       "the event was last recorded in a stream that is being captured");
}

// Building the graph

static CUresult check_valid(const GraphCapture *capture) {
    return capture && capture->is_invalidated ? CUDA_ERROR_STREAM_CAPTURE_INVALIDATED : CUDA_SUCCESS;
}

CUresult capture_task(CUstream stream, Task *task) {
    if (stream->capture->is_invalidated) {
        task_release(task);
        return CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
    }
    size_t node = graph_add(stream->capture->graph, *task, stream->tails);
    stream->tails = (Nodes){0};
    nodes_add(&stream->tails, node);
    return CUDA_SUCCESS;
}

CUresult capture_record(CUevent event, CUstream stream) {
    TRY(check_valid(stream->capture));
    free(event->tails.items);
    event->tails = nodes_clone(stream->tails);
    event->capture = stream->capture->id;
    return CUDA_SUCCESS;
}

CUresult capture_wait(CUstream stream, CUevent event) {
    TRY(check_valid(stream->capture));
    if (!event->capture && !event->timestamp) return CUDA_SUCCESS;
    GraphCapture *capture = capture_find(event->capture);
    if (!capture || capture->is_invalidated) {
        invalidate(stream->capture);
        if (event->capture) return refuse_stale_event();
        return call_refuse(CUDA_ERROR_STREAM_CAPTURE_ISOLATION,
                           "Wait before the capture begins, or with cudaEventWaitExternal.",
                           "a captured stream would wait for work outside its graph");
    }
    if (stream->role == STREAM_LEGACY) return invalidate(capture), refuse_implicit();
    if (stream->capture && stream->capture != capture) {
        invalidate(capture), invalidate(stream->capture);
        return call_refuse(CUDA_ERROR_STREAM_CAPTURE_MERGE, NULL,
                           "the stream and the event are in different captures");
    }
    stream->capture = capture;
    FOR_EACH (tail, event->tails) nodes_add(&stream->tails, *tail);
    return CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode) {
    ENTER(NEEDS_HEALTH);
    TRY(stream_resolve(&stream));
    TRY(valid_if(mode <= CU_STREAM_CAPTURE_MODE_RELAXED));
    if (stream->role == STREAM_LEGACY)
        return call_refuse(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
                           "Create a stream, or use cudaStreamPerThread.",
                           "the legacy default stream cannot be captured");
    if (stream->capture) return CUDA_ERROR_ILLEGAL_STATE;
    stream->capture = allocate(1, sizeof *stream->capture);
    *stream->capture =
        (GraphCapture){.id = ++driver.last_id, .origin = stream, .mode = mode, .thread = pthread_self()};
    ARRAY_PUSH(driver.captures, stream->capture);
    return cuGraphCreate(&stream->capture->graph, 0);
}

static CUresult check_ending(const GraphCapture *capture) {
    if (capture->mode != CU_STREAM_CAPTURE_MODE_RELAXED && !pthread_equal(capture->thread, pthread_self()))
        return call_refuse(CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD,
                           "Begin it with cudaStreamCaptureModeRelaxed.", "another thread began the capture");
    TRY(check_valid(capture));
    if (graph_ends_in(capture->graph, capture->origin->tails)) return CUDA_SUCCESS;
    return call_refuse(CUDA_ERROR_STREAM_CAPTURE_UNJOINED,
                       "Record an event at the end of each forked stream, and wait for it in the first.",
                       "the stream that began the capture does not wait for all of its work");
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph *graph) {
    ENTER(NEEDS_HEALTH);
    TRY(stream_resolve(&stream));
    GraphCapture *capture = stream->capture;
    if (!capture) return CUDA_ERROR_ILLEGAL_STATE;
    if (capture->origin != stream) {
        invalidate(capture);
        return call_refuse(CUDA_ERROR_STREAM_CAPTURE_UNMATCHED, NULL, "the capture began in another stream");
    }
    CUresult result = check_ending(capture);
    if (graph) *graph = result ? NULL : capture->graph;
    (graph && *graph ? capture_end : capture_abandon)(capture);
    return result;
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *status) {
    ENTER(NEEDS_CONTEXT);
    TRY(stream_resolve(&stream));
    FOR_EACH (other, driver.streams)
        if (stream->role == STREAM_LEGACY && holds_up(*other, stream))
            return CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
    if (!stream->capture) return GIVE(status, CU_STREAM_CAPTURE_STATUS_NONE);
    return GIVE(status, stream->capture->is_invalidated ? CU_STREAM_CAPTURE_STATUS_INVALIDATED
                                                        : CU_STREAM_CAPTURE_STATUS_ACTIVE);
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) {
    TRY(valid_if(mode));
    CUstreamCaptureMode earlier = thread_mode;
    thread_mode = *mode;
    *mode = earlier;
    return CUDA_SUCCESS;
}
