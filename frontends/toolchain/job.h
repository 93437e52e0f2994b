// One compilation in progress: what the nvcc and clang routes share.
#pragma once

#include "frontends/toolchain/compiler.h"

typedef enum { LANGUAGE_NONE, LANGUAGE_CUDA, LANGUAGE_CPP, LANGUAGE_C } Language;

typedef struct {
    const CompileRequest *request;
    const char *compiler;  // its path
    const char *libraries; // warpsim's CUDA libraries, with its headers under include/
    const char *scratch;   // removed afterwards
    const Words *outputs;  // the executable, or a PTX file for each CUDA source in turn
    ARRAY(Words) waiting;  // commands that have not been run
    size_t rule_count;     // make rules asked for, which are N.d in the scratch folder
    Text *messages;
    Error *error;
} CompileJob;

bool build_with_nvcc(CompileJob *job);
bool build_with_clang(CompileJob *job);

Language language_of(const char *path);
size_t count_cuda_sources(const CompileRequest *request);
bool has_flag(const CompileRequest *request, const char *prefix);

// Queues a command that so far names the compiler alone. The pointer lasts until the next is queued.
Words *job_command(CompileJob *job);
void job_add_source(const CompileJob *job, Words *command, size_t source);
// Has the command list the files that it reads, as a make rule.
void job_track_inputs(CompileJob *job, Words *command);
// Runs the queued commands side by side.
bool job_run(CompileJob *job);
// The same, for the command that links. It explains a missing main.
bool job_link(CompileJob *job);
// Adds the libraries that any program may call, besides the CUDA runtime.
void job_add_libraries(const CompileJob *job, Words *command);
bool job_write(const CompileJob *job, const char *name, const Text *contents); // in the scratch folder
// Marks PTX files with -fmad=false, if that was asked for: it holds for their inline assembly too.
bool job_note_ptxas_options(const CompileJob *job, const Words *ptx);
// Every file that tracked commands read, or none if one of them did not say.
void job_inputs(const CompileJob *job, Words *inputs);
