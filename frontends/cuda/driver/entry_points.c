// cuGetProcAddress: finds the revision of a function that a given version of CUDA would call.
#include "frontends/cuda/driver/driver.h"

#include <dlfcn.h>
#include <string.h>

enum { NEWEST_REVISION = 4 };

// Revisions that arrived after cuGetProcAddress did, and changed the function's arguments.
static const struct {
    const char *name;
    int since;
} RECENT[] = {
    {"cuCtxCreate_v3", 11040},       {"cuCtxCreate_v4", 12050},
    {"cuCtxGetDevice_v2", 13000},    {"cuCtxSynchronize_v2", 13000},
    {"cuGetProcAddress_v2", 12000},  {"cuGraphAddDependencies_v2", 12030},
    {"cuGraphExecUpdate_v2", 12000}, {"cuGraphAddKernelNode_v2", 12000},
    {"cuMemAdvise_v2", 12020},       {"cuMemPrefetchAsync_v2", 12020},
};

static void *find_revision(void *library, const char *name, int revision, int version) {
    char *symbol = revision > 1 ? format_string("%s_v%d", name, revision) : copy_string(name);
    void *function = dlsym(library, symbol);
    for (size_t i = 0; i < COUNT_OF(RECENT); i++)
        if (version < RECENT[i].since && strcmp(symbol, RECENT[i].name) == 0) function = NULL;
    free(symbol);
    return function;
}

CUresult cuGetProcAddress(const char *name, void **function, int version, cuuint64_t flags,
                          CUdriverProcAddressQueryResult *outcome) {
    (void)flags; // they choose between default streams, which behave alike here
    TRY(valid_if(name && function));
    void *library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (!library) return CUDA_ERROR_UNKNOWN;
    *function = NULL;
    for (int revision = NEWEST_REVISION; revision && !*function && starts_with(name, "cu"); revision--)
        *function = find_revision(library, name, revision, version);
    dlclose(library);
    if (outcome) *outcome = *function ? CU_GET_PROC_ADDRESS_SUCCESS : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
    return CUDA_SUCCESS;
}

EXPORTED CUresult first_get_proc_address(const char *name, void **function, int version,
                                         cuuint64_t flags) __asm__("cuGetProcAddress");
CUresult first_get_proc_address(const char *name, void **function, int version, cuuint64_t flags) {
    TRY(cuGetProcAddress(name, function, version, flags, NULL));
    return *function ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}
