// Streams, host callbacks and events.
#include "frontends/cuda/driver/work.h"
#include "support/clock.h"

enum {
    LEAST_PRIORITY = 0,
    GREATEST_PRIORITY = -5,
    EVENT_EXTERNAL = 1,
    EVENT_INTERPROCESS = 4,
    ALL_EVENT_FLAGS = 7
};

struct CUevent_st {
    HandleKind kind;
    unsigned flags;
    uint64_t capture;
    bool is_recorded;
    double microseconds; // simulated with --timing, else the host's
};

CUresult stream_resolve(CUstream *stream) {
    if (!*stream || *stream == CU_STREAM_LEGACY || *stream == CU_STREAM_PER_THREAD)
        *stream = &driver.default_stream;
    return *stream == &driver.default_stream ? CUDA_SUCCESS : handle_check(*stream, HANDLE_STREAM);
}

CUresult cuCtxGetStreamPriorityRange(int *least, int *greatest) {
    if (least) *least = LEAST_PRIORITY;
    if (greatest) *greatest = GREATEST_PRIORITY;
    return CUDA_SUCCESS;
}

CUresult cuStreamCreateWithPriority(CUstream *stream, unsigned flags, int priority) {
    ENTER(NEEDS_HEALTH);
    TRY(valid_if(flags <= CU_STREAM_NON_BLOCKING));
    TRY(GIVE(stream, handle_create(HANDLE_STREAM, sizeof **stream)));
    (*stream)->flags = flags;
    (*stream)->priority = MAX(MIN(priority, LEAST_PRIORITY), GREATEST_PRIORITY);
    (*stream)->id = ++driver.last_id;
    return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
    ENTER(NEEDS_HEALTH);
    return cuStreamCreateWithPriority(stream, flags, LEAST_PRIORITY);
}

CUresult cuStreamDestroy(CUstream stream) {
    ENTER(NEEDS_HEALTH);
    TRY(handle_check(stream, HANDLE_STREAM));
    GraphCapture *capture = capture_find(stream->capture);
    if (capture && capture->origin == stream) {
        cuGraphDestroy(capture->graph);
        capture_end(capture);
    }
    handle_destroy(stream);
    return CUDA_SUCCESS;
}

CUresult cuStreamGetFlags(CUstream stream, unsigned *flags) {
    ENTER_STREAM(NEEDS_HEALTH);
    return GIVE(flags, stream->flags);
}

CUresult cuStreamGetPriority(CUstream stream, int *priority) {
    ENTER_STREAM(NEEDS_HEALTH);
    return GIVE(priority, stream->priority);
}

CUresult cuStreamGetId(CUstream stream, unsigned long long *id) {
    ENTER_STREAM(NEEDS_HEALTH);
    return GIVE(id, stream->id);
}

CUresult cuStreamGetDevice(CUstream stream, CUdevice *device) {
    ENTER_STREAM(NEEDS_HEALTH);
    return GIVE(device, 0);
}

CUresult cuStreamSetAttribute(CUstream stream, UNUSED CUlaunchAttributeID id,
                              const CUlaunchAttributeValue *value) {
    ENTER_STREAM(NEEDS_HEALTH);
    return valid_if(value); // a stream's attributes are all hints
}

CUresult cuStreamSynchronize(CUstream stream) {
    ENTER_STREAM(NEEDS_CONTEXT);
    timeline_wait(timeline_mark(stream));
    TRY(stream_forbid_capture(stream));
    flush_output();
    return driver.fault;
}

CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void *data) {
    ENTER(NEEDS_HEALTH);
    TRY(valid_if(function));
    return stream_submit(stream, &(Task){.kind = TASK_HOST, .host = {function, data}});
}

// Unlike a host function, a callback runs after a fault too, and is told of it.
CUresult cuStreamAddCallback(CUstream stream, CUstreamCallback callback, void *data, unsigned flags) {
    CUstream as_given = stream;
    ENTER_STREAM(NEEDS_CONTEXT);
    TRY(valid_if(callback && !flags));
    TRY(stream_forbid_capture(stream));
    flush_output();
    callback(as_given, driver.fault, data);
    return CUDA_SUCCESS;
}

// Events

void event_perform(CUevent event, CUstream stream) {
    if (handle_check(event, HANDLE_EVENT)) return;
    event->is_recorded = true;
    event->microseconds = driver.settings.is_timed ? timeline_mark(stream) : seconds_now() * 1e6;
}

CUresult cuEventCreate(CUevent *event, unsigned flags) {
    ENTER(NEEDS_HEALTH);
    TRY(valid_if(flags <= ALL_EVENT_FLAGS &&
                 (!(flags & EVENT_INTERPROCESS) || flags & CU_EVENT_DISABLE_TIMING)));
    TRY(GIVE(event, handle_create(HANDLE_EVENT, sizeof **event)));
    (*event)->flags = flags;
    return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent event) {
    ENTER(NEEDS_HEALTH);
    TRY(handle_check(event, HANDLE_EVENT));
    handle_destroy(event);
    return CUDA_SUCCESS;
}

CUresult cuEventRecordWithFlags(CUevent event, CUstream stream, unsigned flags) {
    ENTER_STREAM(NEEDS_HEALTH);
    TRY(handle_check(event, HANDLE_EVENT));
    TRY(valid_if(flags <= EVENT_EXTERNAL));
    // Within a capture, an ordinary record only lets other streams join.
    GraphCapture *capture = capture_find(stream->capture);
    bool joins = capture && flags != EVENT_EXTERNAL;
    if (joins) capture_mark_loose(capture, stream, false);
    event->capture = joins ? stream->capture : 0;
    return joins ? CUDA_SUCCESS : stream_submit(stream, &(Task){.kind = TASK_EVENT, .event = event});
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
    ENTER(NEEDS_HEALTH);
    return cuEventRecordWithFlags(event, stream, 0);
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
    ENTER_STREAM(NEEDS_HEALTH);
    TRY(valid_if(flags <= EVENT_EXTERNAL));
    TRY(handle_check(event, HANDLE_EVENT));
    stream->busy_until = MAX(stream->busy_until, event->microseconds);
    if (!capture_find(event->capture)) return CUDA_SUCCESS;
    if (stream->capture != event->capture && capture_find(stream->capture))
        return CUDA_ERROR_STREAM_CAPTURE_MERGE;
    stream->capture = event->capture;
    return CUDA_SUCCESS;
}

CUresult cuEventSynchronize(CUevent event) {
    ENTER(NEEDS_CONTEXT);
    TRY(handle_check(event, HANDLE_EVENT));
    GraphCapture *capture = capture_find(event->capture);
    if (capture) return capture->is_invalidated = true, CUDA_ERROR_CAPTURED_EVENT;
    timeline_wait(event->microseconds);
    flush_output();
    return driver.fault;
}

CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end) {
    ENTER(NEEDS_HEALTH);
    TRY(handle_check(start, HANDLE_EVENT));
    TRY(handle_check(end, HANDLE_EVENT));
    if (!start->is_recorded || !end->is_recorded || ((start->flags | end->flags) & CU_EVENT_DISABLE_TIMING))
        return call_refuse(CUDA_ERROR_INVALID_HANDLE, NULL,
                           "an event has not been recorded, or has timing disabled");
    if (!driver.settings.is_timed)
        report_finding((Finding){
            .kind = FINDING_UNTIMED_CLOCK,
            .severity = SEVERITY_NOTE,
            .message = "the program's event timers mean nothing without --timing: they measure the simulator",
        });
    return GIVE(milliseconds, (float)((end->microseconds - start->microseconds) / 1e3));
}
