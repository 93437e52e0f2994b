// The warpsim program: finds the command, performs it, and shows its error.
#include "tools/cli/command.h"
#include "tools/cli/output.h"

#include <string.h>

static const Command COMMANDS[] = {
    {"run", "TARGET [options] [-- program arguments]",
     "Run a CUDA program, a kernel (.ptx or .cu) or a launch file (.json), and report on it", 1, SIZE_MAX,
     FOR_LAUNCH | FOR_MACHINE | FOR_SIMULATION | FOR_COMPILER | FOR_DISPLAY | FOR_OUTPUT | FOR_RUN_OUTPUT,
     true, command_run},
    {"build", "FILE.cu... [-o PROGRAM] [options]",
     "Compile CUDA source into a program that warpsim run takes", 1, SIZE_MAX, FOR_COMPILER | FOR_BUILD,
     false, command_build},
    {"compare", "A B [options]", "Show two launch files or saved reports side by side", 2, 2,
     FOR_MACHINE | FOR_SIMULATION | FOR_COMPILER | FOR_DISPLAY | FOR_PAGE | FOR_COMPARE, false,
     command_compare},
    {"occupancy", "--threads-per-block N --registers N [options]",
     "Say how many blocks an SM holds, what limits them, and where the next cliff is", 0, 0,
     FOR_OCCUPANCY | FOR_MACHINE | FOR_OUTPUT, false, command_occupancy},
    {"debug", "TARGET [options] [-- program arguments]",
     "Step through a kernel's warps, forwards and backwards", 1, SIZE_MAX,
     FOR_LAUNCH | FOR_MACHINE | FOR_SIMULATION | FOR_COMPILER | FOR_DEBUG, true, command_debug},
    {"examples", "[NAME]", "List the examples, or copy one into this folder", 0, 1, 0, false,
     command_examples},
    {"tune", "SPACE.json [options]", "Search a kernel's or a machine's parameters for the fastest", 1, 1,
     FOR_MACHINE | FOR_SIMULATION | FOR_COMPILER | FOR_DISPLAY | FOR_OUTPUT | FOR_PAGE | FOR_TUNE, false,
     command_tune},
    {"crosscheck", "TARGET... [options] [-- program arguments]",
     "Make the same launches on a real CUDA device, and compare data, counts and time", 1, SIZE_MAX,
     FOR_LAUNCH | FOR_MACHINE | FOR_SIMULATION | FOR_COMPILER | FOR_DISPLAY | FOR_OUTPUT | FOR_CROSSCHECK,
     true, command_crosscheck},
    {"calibrate", "[-o FILE] [options]", "Measure a real CUDA device, and write its machine file", 0, 0,
     FOR_MACHINE | FOR_CALIBRATE, false, command_calibrate},
    {"replay", "CAPTURE...", "Make a capture's launches on a real CUDA device alone, for a profiler to watch",
     1, SIZE_MAX, 0, false, command_replay},
};

static const Command *find_command(const char *name, Error *error) {
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++) {
        if (strcmp(COMMANDS[i].name, name) == 0) return &COMMANDS[i];
        suggestion_offer(&suggestion, COMMANDS[i].name);
    }
    error_set_unknown(error, "command", &suggestion);
    if (strchr(name, '.'))
        error_append(error, "; to run it: warpsim run %s", name);
    else if (!suggestion.best)
        error_append(error, "; see warpsim --help");
    return NULL;
}

static bool show_help(const Command *command, FILE *stream, Error *error) {
    Text help = {0};
    if (command)
        append_command_help(&help, command);
    else
        append_overview(&help, COMMANDS, COUNT_OF(COMMANDS));
    return print_and_release(stream, &help, error);
}

static bool show_version(Error *error) {
    Text version = {0};
    text_printf(&version, "warpsim %s\n", WARPSIM_VERSION);
    return print_and_release(stdout, &version, error);
}

static bool perform(const Command *command, char **words, int *status, Error *error) {
    Invocation invocation;
    bool ok = invocation_parse(&invocation, command, words, error) &&
              (invocation.wants_help ? show_help(command, stdout, error)
                                     : command->perform(&invocation, status, error));
    invocation_release(&invocation);
    return ok;
}

static bool dispatch(char **words, int *status, Error *error) {
    if (!words[0]) {
        *status = EXIT_BAD_INPUT;
        return show_help(NULL, stderr, error);
    }
    if (strcmp(words[0], "--version") == 0) return show_version(error);
    bool wants_help =
        strcmp(words[0], "--help") == 0 || strcmp(words[0], "-h") == 0 || strcmp(words[0], "help") == 0;
    if (wants_help && !words[1]) return show_help(NULL, stdout, error);
    const Command *command = find_command(words[wants_help], error);
    return command &&
           (wants_help ? show_help(command, stdout, error) : perform(command, words + 1, status, error));
}

int main(int argc, char **argv) {
    survive_failed_writes();
    Error error;
    int status = 0;
    if (dispatch(argv + (argc > 0), &status, &error)) return status;
    print_error(&error);
    return EXIT_BAD_INPUT;
}
