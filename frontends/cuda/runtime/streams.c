// Streams and events.
#include "frontends/cuda/runtime/runtime.h"

cudaError_t cudaStreamCreate(cudaStream_t *stream) { return CALL(NEEDS_HEALTH, cuStreamCreate(stream, 0)); }
cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
    return CALL(NEEDS_HEALTH, cuStreamCreate(stream, flags));
}
cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority) {
    return CALL(NEEDS_HEALTH, cuStreamCreateWithPriority(stream, flags, priority));
}
cudaError_t cudaStreamDestroy(cudaStream_t stream) { return CALL(NEEDS_HEALTH, cuStreamDestroy(stream)); }
cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned *flags) {
    return CALL(NEEDS_HEALTH, cuStreamGetFlags(stream, flags));
}
cudaError_t cudaStreamGetPriority(cudaStream_t stream, int *priority) {
    return CALL(NEEDS_HEALTH, cuStreamGetPriority(stream, priority));
}
cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long *id) {
    return CALL(NEEDS_HEALTH, cuStreamGetId(stream, id));
}
cudaError_t cudaStreamGetDevice(cudaStream_t stream, int *device) {
    return CALL(NEEDS_HEALTH, cuStreamGetDevice(stream, device));
}
cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
    return CALL(NEEDS_HEALTH, cuCtxGetStreamPriorityRange(least, greatest));
}
cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaLaunchAttributeID id,
                                   const cudaLaunchAttributeValue *value) {
    return CALL(NEEDS_HEALTH,
                cuStreamSetAttribute(stream, (CUlaunchAttributeID)id, (const CUlaunchAttributeValue *)value));
}
cudaError_t cudaStreamQuery(cudaStream_t stream) { return CALL(NEEDS_CONTEXT, cuStreamQuery(stream)); }
cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    return CALL(NEEDS_CONTEXT, cuStreamSynchronize(stream));
}
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
    return CALL(NEEDS_HEALTH, cuStreamWaitEvent(stream, event, flags));
}
cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void *data,
                                  unsigned flags) {
    return CALL(NEEDS_CONTEXT, cuStreamAddCallback(stream, (CUstreamCallback)callback, data, flags));
}
cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data) {
    return CALL(NEEDS_HEALTH, cuLaunchHostFunc(stream, function, data));
}

cudaError_t cudaEventCreate(cudaEvent_t *event) { return CALL(NEEDS_HEALTH, cuEventCreate(event, 0)); }
cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
    return CALL(NEEDS_HEALTH, cuEventCreate(event, flags));
}
cudaError_t cudaEventDestroy(cudaEvent_t event) { return CALL(NEEDS_HEALTH, cuEventDestroy(event)); }
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    return CALL(NEEDS_HEALTH, cuEventRecord(event, stream));
}
cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
    return CALL(NEEDS_HEALTH, cuEventRecordWithFlags(event, stream, flags));
}
cudaError_t cudaEventQuery(cudaEvent_t event) { return CALL(NEEDS_CONTEXT, cuEventQuery(event)); }
cudaError_t cudaEventSynchronize(cudaEvent_t event) { return CALL(NEEDS_CONTEXT, cuEventSynchronize(event)); }
cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end) {
    return CALL(NEEDS_HEALTH, cuEventElapsedTime(milliseconds, start, end));
}
