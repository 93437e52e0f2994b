// The link to the driver library, and each thread's last error.
#include "frontends/cuda/exports.h"
#include "frontends/cuda/runtime/runtime.h"

#include <stdatomic.h>

const Bridge *bridge;

static _Thread_local cudaError_t last_error;
// A kernel's fault, once a call has returned it. Only a reset clears it.
static _Atomic cudaError_t sticky_error;

__attribute__((constructor)) static void find_bridge(void) {
    cuGetExportTable((const void **)&bridge, &BRIDGE_ID);
}

cudaError_t call_end(CUresult result) {
    if (result && result == bridge->fault()) sticky_error = (cudaError_t)result;
    if (result) bridge->note_failure(result);
    bridge->leave();
    if (result && result != CUDA_ERROR_NOT_READY) last_error = (cudaError_t)result;
    return (cudaError_t)result;
}

void forget_errors(void) { sticky_error = last_error = cudaSuccess; }

cudaError_t cudaPeekAtLastError(void) {
    if (last_error) bridge->note_error_read();
    return last_error ? last_error : sticky_error;
}

cudaError_t cudaGetLastError(void) {
    cudaError_t error = cudaPeekAtLastError();
    last_error = cudaSuccess;
    return error;
}

static const char *or_unknown(const char *text) { return text ? text : "unrecognized error code"; }

const char *cudaGetErrorName(cudaError_t error) { return or_unknown(bridge->runtime_error_name((int)error)); }
const char *cudaGetErrorString(cudaError_t error) { return or_unknown(bridge->error_text((int)error)); }

int call_is_lacking(const char *name) {
    bridge->enter(name, NEEDS_LOCK);
    return (int)call_end(bridge->lack(NULL));
}

void use_per_thread_stream(bool uses) { bridge->use_per_thread_stream(uses); }
