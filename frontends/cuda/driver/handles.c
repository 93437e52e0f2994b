// Handles. Every live one is in a search tree, so that a stale or made-up one is refused, not followed.
#include "frontends/cuda/driver/driver.h"

#include <search.h>

static int compare_handles(const void *a, const void *b) {
    return compare_addresses(address_of(a), address_of(b));
}

void *handle_create(HandleKind kind, size_t bytes) {
    HandleKind *handle = allocate(1, bytes);
    *handle = kind;
    tsearch(handle, &driver.handles, compare_handles);
    return handle;
}

CUresult handle_check(const void *handle, HandleKind kind) {
    bool is_live = tfind(handle, &driver.handles, compare_handles) && *(const HandleKind *)handle == kind;
    return is_live ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

void handle_destroy(void *handle) {
    tdelete(handle, &driver.handles, compare_handles);
    free(handle);
}

static void gather(const void *node, VISIT visit, void *items) {
    if (visit == postorder || visit == leaf) ARRAY_PUSH(*(Pointers *)items, *(void *const *)node);
}

Pointers tree_items(const void *tree) {
    Pointers items = {0};
    twalk_r(tree, gather, &items);
    return items;
}
