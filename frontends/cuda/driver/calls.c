// What every call goes through: the lock, the checks of what it needs, and findings about the call.
#include "frontends/cuda/driver/driver.h"
#include "frontends/cuda/exports.h"

#include <pthread.h>
#include <string.h>

Driver driver;

// Recursive, since the runtime library holds it across its calls of the driver API.
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static unsigned depth;

// The thread that held the lock does not exist in the new process.
static void after_fork(void) {
    lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    depth = 0;
    driver.is_forked = driver.device != NULL;
}

__attribute__((constructor)) static void watch_forks(void) { pthread_atfork(NULL, NULL, after_fork); }

static CUresult meet(Needs needs) {
    if (needs == NEEDS_LOCK) return CUDA_SUCCESS;
    if (driver.is_forked)
        return call_refuse(CUDA_ERROR_NOT_INITIALIZED, "Fork before the first CUDA call.",
                           "this process was forked from one that had already used CUDA");
    if (!driver.device)
        return call_refuse(CUDA_ERROR_NOT_INITIALIZED, "Call cuInit(0) first.", "the driver is not started");
    if (needs >= NEEDS_CONTEXT && !context_current())
        return call_refuse(CUDA_ERROR_INVALID_CONTEXT, "Call cuCtxCreate or cuCtxSetCurrent first.",
                           "this thread has no current context");
    if (needs >= NEEDS_CONTEXT && !context_current()->is_active)
        return call_refuse(CUDA_ERROR_CONTEXT_IS_DESTROYED, "Call cuDevicePrimaryCtxRetain again.",
                           "the primary context has been reset or released");
    return needs == NEEDS_HEALTH ? driver.fault : CUDA_SUCCESS;
}

static void take_lock(const char *name, bool is_runtime_call) {
    pthread_mutex_lock(&lock);
    if (depth++) return;
    driver.call = name;
    driver.is_runtime_call = is_runtime_call;
}

CUresult call_begin(const char *name, Needs needs) {
    take_lock(name, false);
    return meet(needs);
}

static void leave(void) {
    depth--;
    pthread_mutex_unlock(&lock);
}

void call_end(const CUresult *unused) {
    (void)unused;
    leave();
}

static CUresult enter_from_runtime(const char *name, Needs needs) {
    take_lock(name, true);
    if (needs >= NEEDS_DEVICE) TRY(process_attach());
    if (needs >= NEEDS_CONTEXT) TRY(context_bind_primary());
    return meet(needs);
}

// Findings

void report_finding(Finding finding) {
    if (!driver.listener.finding) process_attach();
    if (driver.listener.finding) driver.listener.finding(driver.listener.context, &finding);
}

// The message starts with the cause's first line, and any more lines explain it.
static void report_call(Finding finding, CUresult result, const char *format, va_list arguments) {
    Text text = {0};
    text_printf(&text, "%s returned %s: ", driver.call, error_name(result));
    text_vprintf(&text, format, arguments);
    finding.message = text.bytes;
    finding.explanation = strchr(text.bytes, '\n');
    if (finding.explanation) *finding.explanation++ = '\0';
    report_finding(finding);
    text_release(&text);
}

CUresult call_refuse(CUresult result, const char *fix, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report_call((Finding){.kind = FINDING_API_ERROR, .severity = SEVERITY_WARNING, .fix = (char *)fix},
                result, format, arguments);
    va_end(arguments);
    return result;
}

CUresult call_misuse(FindingKind kind, const char *fix, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report_call(
        (Finding){kind, driver.settings.checks ? SEVERITY_ERROR : SEVERITY_WARNING, .fix = (char *)fix},
        CUDA_ERROR_INVALID_VALUE, format, arguments);
    va_end(arguments);
    return CUDA_ERROR_INVALID_VALUE;
}

CUresult call_fail(FindingKind kind, CUresult result, const char *fix, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report_call((Finding){.kind = kind, .severity = SEVERITY_ERROR, .is_fatal = true, .fix = (char *)fix},
                result, format, arguments);
    va_end(arguments);
    return result;
}

CUresult call_lack(const char *feature) {
    return call_fail(FINDING_UNSUPPORTED, CUDA_ERROR_NOT_SUPPORTED,
                     "docs/programs.md lists what warpsim has.", "warpsim does not have %s",
                     feature ? feature : "this function");
}

int call_is_lacking(const char *name) {
    take_lock(name, false);
    CUresult result = call_lack(NULL);
    leave();
    return (int)result;
}

static CUresult refuse_launch(CUresult result, const char *fix, const char *reason) {
    return call_fail(FINDING_LAUNCH_REFUSED, result, fix, "%s", reason);
}

static CUresult current_fault(void) { return driver.fault; }

CUresult cuGetExportTable(const void **table, const CUuuid *id) {
    static const Bridge BRIDGE = {enter_from_runtime, leave,
                                  call_lack,          call_refuse,
                                  refuse_launch,      use_per_thread_stream,
                                  descriptor_create,  descriptor_read,
                                  descriptor_destroy, current_fault,
                                  runtime_error_name, error_text};
    TRY(valid_if(table && id));
    if (memcmp(id, &BRIDGE_ID, sizeof *id) == 0) return GIVE(table, &BRIDGE);
    ENTER(NEEDS_LOCK);
    return call_fail(
        FINDING_UNSUPPORTED, CUDA_ERROR_NOT_SUPPORTED,
        "Rebuild with `nvcc -cudart shared`. NVIDIA's closed libraries cannot run here.",
        "the program holds NVIDIA's own runtime, linked statically or inside a library such as cuBLAS");
}
