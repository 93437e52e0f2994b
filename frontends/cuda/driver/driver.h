// The driver library's one context, and what its files share.
//
// Every exported function holds one lock from ENTER to its return, and work is done as it is enqueued. So
// nothing is ever pending, and streams are in order by construction.
#pragma once

#include "frontends/cuda/bridge.h"
#include "frontends/library/session.h"
#include "support/process.h"

#include <pthread.h>

typedef enum {
    HANDLE_CONTEXT = 1,
    HANDLE_MODULE,
    HANDLE_FUNCTION,
    HANDLE_LINK,
    HANDLE_POOL,
    HANDLE_STREAM,
    HANDLE_EVENT,
    HANDLE_GRAPH,
    HANDLE_NODE,
    HANDLE_READY_GRAPH,
} HandleKind;

// Each structure behind a handle starts with its kind.

struct CUctx_st {
    HandleKind kind;
    unsigned flags;
};

struct CUmod_st {
    HandleKind kind;
    Words names, units;
    WarpsimModule *loaded; // NULL after a reset, until it is next used
    ARRAY(CUfunction) functions;
};

struct CUfunc_st {
    HandleKind kind;
    CUmodule module;
    char *name;
    WarpsimKernel *kernel;        // NULL while the module is not loaded
    int max_dynamic_shared_bytes; // this and the next are -1 until the program sets them
    int carveout;
};

struct CUmemPoolHandle_st {
    HandleKind kind;
    bool is_destroyed; // it stays, since its allocations may outlive it
    uint64_t max_bytes, attributes[CU_MEMPOOL_ATTR_USED_MEM_HIGH + 1];
};

struct CUstream_st {
    HandleKind kind;
    unsigned flags;
    int priority;
    uint64_t id, capture, loose_in; // the capture in which it has work that no event follows
    double busy_until;              // in simulated microseconds
};

// A stream or an event belongs to a capture for as long as one with that id is going on.
typedef struct {
    uint64_t id;
    CUstream origin;
    CUgraph graph;
    CUstreamCaptureMode mode;
    pthread_t thread;
    unsigned loose_streams;
    bool is_invalidated;
} GraphCapture;

typedef struct {
    Settings settings;
    Listener listener;
    WarpsimDevice *device; // NULL before cuInit
    bool is_forked;        // this process was forked from one that had the device
    const char *call;      // the function that the program called
    bool is_runtime_call;
    CUresult fault;   // sticky: what every call returns once a kernel has faulted
    Text output;      // what kernels have printed since the last flush
    uint64_t last_id; // of streams and captures
    unsigned unnamed_units;

    void *handles, *allocations; // search trees
    struct CUctx_st primary;
    unsigned primary_users, other_contexts;
    bool runtime_holds_primary;
    size_t limits[CU_LIMIT_PERSISTING_L2_CACHE_SIZE + 1];
    CUfunc_cache cache_preference;
    ARRAY(CUmodule) modules;
    CUmemoryPool default_pool, current_pool;
    struct CUstream_st default_stream;
    ARRAY(GraphCapture) captures;
} Driver;

extern Driver driver;

// calls.c

CUresult call_begin(const char *name, Needs needs);
void call_end(const CUresult *unused);

// Opens every exported function. The lock is given back on any return.
#define ENTER(needs) ENTER_AS(__func__, needs)
#define ENTER_AS(call, needs)                                                      \
    __attribute__((cleanup(call_end))) CUresult entered = call_begin(call, needs); \
    TRY(entered)

void *handle_create(HandleKind kind, size_t bytes);
CUresult handle_check(const void *handle, HandleKind kind);
void handle_destroy(void *handle);

// Findings about the current call. Each returns the result to give the program.
PRINTF_LIKE(3) CUresult call_refuse(CUresult result, const char *fix, const char *format, ...);
// The same for a bad free or copy, which --check counts as an error.
PRINTF_LIKE(3) CUresult call_misuse(FindingKind kind, const char *fix, const char *format, ...);
// The same, where a kernel cannot run because of it.
PRINTF_LIKE(4)
CUresult call_fail(FindingKind kind, CUresult result, const char *fix, const char *format, ...);
CUresult call_lack(const char *feature); // NULL: the whole function
void report_finding(Finding finding);    // borrows its strings

// errors.c

const char *runtime_error_name(int error);
const char *error_text(int error);
const char *error_name(CUresult error); // in the words of the API that was called

// process.c

CUresult process_attach(void);
// Runs a launch so that a signal stops it, and then ends the process.
WarpsimStatus process_launch(WarpsimKernel *kernel, const WarpsimLaunch *launch);
void flush_output(void);

// timeline.c

void timeline_launch(CUstream stream); // the one that has just run
void timeline_copy(CUstream stream, CUdeviceptr to, CUdeviceptr from, size_t bytes);
double timeline_mark(CUstream stream); // when its work so far is done
void timeline_wait(double time);
void timeline_wait_for_all(void);

// The rest

CUresult device_check(CUdevice device);
CUresult context_bind_primary(void);
CUcontext context_current(void);
CUresult function_load(CUfunction function);
int function_max_dynamic_shared(CUfunction function);
void modules_reset(void);

typedef struct {
    CUdeviceptr address;
    size_t bytes;
    WarpsimMemoryKind kind;
    unsigned flags;
    CUmemoryPool pool;
} Reservation;

// Fills in the address, which is 0 for no bytes.
CUresult reservation_allocate(Reservation wanted, CUdeviceptr *address);
CUresult reservation_free(CUdeviceptr address, WarpsimMemoryKind kind);
// The address, size and kind of the allocation or variable that holds an address.
bool reservation_find(CUdeviceptr address, Reservation *found);
void reservation_reset(void);

// Checks a stream, and replaces each of the names for the default one.
CUresult stream_resolve(CUstream *stream);
// Opens a function whose argument `stream` is then a real one.
#define ENTER_STREAM(needs) \
    ENTER(needs);           \
    TRY(stream_resolve(&stream))

// capture.c

GraphCapture *capture_find(uint64_t id);
void capture_end(GraphCapture *capture);
void capture_mark_loose(GraphCapture *capture, CUstream stream, bool is_loose);
// Each fails, and spoils a capture, if one does not allow an allocation, or a wait for the default stream.
CUresult capture_forbid_allocation(void);
CUresult capture_forbid_waiting(void);
// For calls that a graph cannot hold: fails, and spoils the capture, if the stream is in one.
CUresult stream_forbid_capture(CUstream stream);
