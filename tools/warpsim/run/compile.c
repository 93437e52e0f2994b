#include "tools/warpsim/run/compile.h"

#include "tools/warpsim/run/output.h"

#include <string.h>

bool add_further_sources(Options *options, const Words *operands, Error *error) {
    for (size_t i = 1; i < operands->count; i++) {
        const char *path = operands->items[i];
        if (!is_source_file(path))
            return fail(error,
                        "unexpected \"%s\": it is not a source file\n  A program's arguments go after --.",
                        path);
        options_add(options, OPTION_LINK, path);
    }
    return true;
}

static void add_path(Words *words, const char *prefix, const Option *option) {
    char *path = option_path(option, option->value);
    words_printf(words, "%s%s", prefix, path);
    free(path);
}

static bool apply_option(CompileRequest *request, const Option *option, Error *error) {
    switch (option->id) {
    case OPTION_COMPILER: return compiler_from_name(option->value, &request->compiler, error);
    case OPTION_LINK: add_path(&request->sources, "", option); break;
    case OPTION_INCLUDE: add_path(&request->flags, "-I", option); break;
    case OPTION_STANDARD:
    case OPTION_CONTRACT:
        words_printf(&request->flags, "-%s=%s", OPTION_SPECS[option->id].name, option->value);
        break;
    case OPTION_DEFINE:
    case OPTION_UNDEFINE:
    case OPTION_OPTIMIZE:
        words_printf(&request->flags, "-%s%s", OPTION_SPECS[option->id].name, option->value);
        break;
    default: break;
    }
    return true;
}

static bool describe_request(CompileRequest *request, const Options *options, Error *error) {
    FOR_EACH (option, *options) {
        bool counts =
            (OPTION_SPECS[option->id].traits & REPEATS) || option == options_find(options, option->id);
        if (counts && !apply_option(request, option, error)) return option_blame(option, error);
    }
    if (options_switch(options, OPTION_UNOPTIMIZED)) words_add(&request->flags, "-G");
    return true;
}

bool compile_with_options(const char *source, const Options *options, bool kernels_only, Compiled *compiled,
                          Error *error) {
    CompileRequest request = {.kernels_only = kernels_only};
    words_add(&request.sources, source);
    *compiled = (Compiled){0};
    bool ok = describe_request(&request, options, error) && compile(&request, compiled, error);

    compile_request_release(&request);
    return ok;
}

void show_compiler_messages(Compiled *compiled) {
    Error ignored; // warnings that cannot be shown do not stop the run
    print_and_release(stderr, &compiled->messages, &ignored);
}
