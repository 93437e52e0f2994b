// Compiles CUDA source with nvcc, or with plain clang and warpsim's own headers. Results are cached.
#pragma once

#include "support/process.h"

typedef enum { COMPILER_DEFAULT, COMPILER_NVCC, COMPILER_CLANG } CompilerChoice;

typedef struct {
    CompilerChoice compiler;
    bool kernels_only; // PTX for each .cu file, instead of an executable
    Words sources;     // .cu, C++ and C files
    Words flags;       // one word each: -IFOLDER, -DNAME[=VALUE], -UNAME, -OLEVEL, -G, -std=c++NN, -fmad=BOOL
} CompileRequest;

typedef struct {
    Words paths;     // the executable, or the PTX files; they last until compiled_release
    Text messages;   // the compiler's warnings and errors, as it wrote them
    char *temporary; // the folder that holds the results, if they could not be cached
} Compiled;

// Whether or not it succeeds, the caller shows `messages` and releases the result.
// Any number of threads and processes may compile at once.
bool compile(const CompileRequest *request, Compiled *compiled, Error *error);
void compiled_release(Compiled *compiled);
void compile_request_release(CompileRequest *request);

bool is_source_file(const char *path); // by its name
bool compiler_from_name(const char *name, CompilerChoice *choice, Error *error);
// Where warpsim's CUDA headers and libraries are. The caller frees it.
char *library_folder(Error *error);
