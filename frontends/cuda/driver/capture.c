// The capture of a stream's work into a graph, and the calls that spoil one.
#include "frontends/cuda/driver/work.h"

static _Thread_local CUstreamCaptureMode thread_mode;

GraphCapture *capture_find(uint64_t id) {
    FOR_EACH (capture, driver.captures)
        if (capture->id == id) return capture;
    return NULL;
}

CUresult stream_forbid_capture(CUstream stream) {
    GraphCapture *capture = capture_find(stream->capture);
    if (!capture) return CUDA_SUCCESS;
    capture->is_invalidated = true;
    return call_refuse(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "End the capture first.",
                       "a graph cannot hold this call, and a stream is being captured");
}

CUresult capture_forbid_allocation(void) {
    FOR_EACH (capture, driver.captures) {
        CUstreamCaptureMode laxer = MAX(capture->mode, thread_mode);
        if (laxer == CU_STREAM_CAPTURE_MODE_GLOBAL ||
            (laxer == CU_STREAM_CAPTURE_MODE_THREAD_LOCAL && pthread_equal(capture->thread, pthread_self())))
            return stream_forbid_capture(capture->origin);
    }
    return CUDA_SUCCESS;
}

CUresult capture_forbid_waiting(void) {
    FOR_EACH (capture, driver.captures) {
        if (capture->origin->flags & CU_STREAM_NON_BLOCKING || thread_mode == CU_STREAM_CAPTURE_MODE_RELAXED)
            continue;
        capture->is_invalidated = true;
        return call_refuse(CUDA_ERROR_STREAM_CAPTURE_IMPLICIT, "Copy asynchronously, in that stream.",
                           "this call would wait for a stream that is being captured");
    }
    return CUDA_SUCCESS;
}

void capture_end(GraphCapture *capture) { *capture = driver.captures.items[--driver.captures.count]; }

// Only an event can join another stream's work to the origin.
void capture_mark_loose(GraphCapture *capture, CUstream stream, bool is_loose) {
    if (stream == capture->origin) return;
    capture->loose_streams += (unsigned)(is_loose - (stream->loose_in == capture->id));
    stream->loose_in = is_loose ? capture->id : 0;
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode) {
    if (stream == CU_STREAM_LEGACY) return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    ENTER_STREAM(NEEDS_HEALTH);
    TRY(valid_if(mode <= CU_STREAM_CAPTURE_MODE_RELAXED));
    if (capture_find(stream->capture)) return CUDA_ERROR_ILLEGAL_STATE;
    GraphCapture capture = {.id = ++driver.last_id, .origin = stream, .mode = mode, .thread = pthread_self()};
    TRY(cuGraphCreate(&capture.graph, 0));
    stream->capture = capture.id;
    ARRAY_PUSH(driver.captures, capture);
    return CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph *graph) {
    ENTER_STREAM(NEEDS_HEALTH);
    GraphCapture *capture = capture_find(stream->capture);
    if (!capture) return CUDA_ERROR_ILLEGAL_STATE;
    if (capture->origin != stream) return CUDA_ERROR_STREAM_CAPTURE_UNMATCHED;
    CUresult result = capture->is_invalidated  ? CUDA_ERROR_STREAM_CAPTURE_INVALIDATED
                      : capture->loose_streams ? CUDA_ERROR_STREAM_CAPTURE_UNJOINED
                                               : CUDA_SUCCESS;
    TRY(GIVE(graph, result ? NULL : capture->graph));
    if (!*graph) cuGraphDestroy(capture->graph);
    capture_end(capture);
    return result;
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *status) {
    ENTER_STREAM(NEEDS_CONTEXT);
    const GraphCapture *capture = capture_find(stream->capture);
    if (!capture) return GIVE(status, CU_STREAM_CAPTURE_STATUS_NONE);
    return GIVE(status, capture->is_invalidated ? CU_STREAM_CAPTURE_STATUS_INVALIDATED
                                                : CU_STREAM_CAPTURE_STATUS_ACTIVE);
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) {
    TRY(valid_if(mode));
    CUstreamCaptureMode earlier = thread_mode;
    thread_mode = *mode;
    *mode = earlier;
    return CUDA_SUCCESS;
}
