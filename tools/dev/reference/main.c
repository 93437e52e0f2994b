// write_reference manual|completion|instructions: what is written from the tables, so that it cannot drift.
#include "isa/operation.h"
#include "tools/warpsim/cli/command.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FOR_EACH_SPEC(spec, command)                                                        \
    for (const OptionSpec *spec = OPTION_SPECS; spec < OPTION_SPECS + OPTION_COUNT; spec++) \
        if (spec->groups & (command)->option_groups)

static const char *dashes(const OptionSpec *spec) { return spec->traits & ONE_DASH ? "-" : "--"; }

static void write_manual(void) {
    printf(".TH WARPSIM 1 \"\" \"warpsim %s\"\n.SH NAME\nwarpsim \\- run CUDA kernels on a CPU, as a GPU "
           "would\n.SH COMMANDS\n",
           WARPSIM_VERSION);
    for (const Command *command = COMMANDS; command->name; command++)
        printf(".TP\n\\fBwarpsim %s\\fR %s\n%s.\n", command->name, command->usage, command->summary);
    printf(".SH OPTIONS\n");
    for (const OptionSpec *spec = OPTION_SPECS; spec < OPTION_SPECS + OPTION_COUNT; spec++) {
        printf(".TP\n\\fB%s%s\\fR %s\n%s.\nFor", spec->traits & ONE_DASH ? "\\-" : "\\-\\-", spec->name,
               spec->value_name ? spec->value_name : "", spec->help);
        const char *separator = " ";
        for (const Command *command = COMMANDS; command->name; command++)
            if (spec->groups & command->option_groups)
                printf("%s%s", separator, command->name), separator = ", ";
        printf(".\n");
    }
    printf(".SH ENVIRONMENT\n.TP\n.B WARPSIM_GPU\nThe default machine.\n.TP\n.B WARPSIM_SIMD\navx512, avx2 "
           "or baseline.\n"
           ".TP\n.B XDG_CACHE_HOME\nWhere compiled code is kept, under warpsim/.\n"
           ".SH EXIT STATUS\n2 for bad usage or input; 3 if a kernel failed, gave a wrong result, or "
           "\\-\\-check found an error;\n"
           "otherwise the program's own, or 0.\n.SH SEE ALSO\nThe manual in share/doc/warpsim.\n");
}

static void write_completion(void) {
    printf("_warpsim() {\n    local word=${COMP_WORDS[COMP_CWORD]} choices=\n    case "
           "$COMP_CWORD:${COMP_WORDS[1]}:${COMP_WORDS[COMP_CWORD - 1]}:$word in\n    1:*) choices='");
    for (const Command *command = COMMANDS; command->name; command++) printf("%s ", command->name);
    printf("' ;;\n");
    for (const OptionSpec *spec = OPTION_SPECS; spec < OPTION_SPECS + OPTION_COUNT; spec++) {
        if (!spec->value_name || *spec->value_name < 'a' || !strchr(spec->value_name, '|')) continue;
        printf("    *:%s%s:*) choices='", dashes(spec), spec->name);
        for (const char *c = spec->value_name; *c && strcmp(c, "FILE") != 0; c++)
            putchar(*c == '|' ? ' ' : *c);
        printf("' ;;\n");
    }
    for (const Command *command = COMMANDS; command->name; command++) {
        printf("    *:%s:*:-*) choices='--help", command->name);
        FOR_EACH_SPEC(spec, command) printf(" %s%s", dashes(spec), spec->name);
        printf("' ;;\n");
    }
    printf("    esac\n    mapfile -t COMPREPLY < <(compgen -W \"$choices\" -- \"$word\")\n}\ncomplete -o "
           "default -F _warpsim warpsim\n");
}

static void write_instructions(void) {
    printf("# Instructions\n\nEvery PTX instruction that warpsim runs, written from its tables by "
           "`build/bin/write_reference instructions`.\n"
           "[ptx.md](ptx.md) says how to write a kernel with them. The class is the one that cost tables "
           "weigh.\n\n"
           "## Arithmetic and logic\n\n| Class | Spellings |\n|---|---|\n");
    for (InstructionClass class = 0; class < CLASS_COUNT; class ++) {
        Text row = {0};
        for (const Operation *each = OPERATIONS; each < OPERATIONS + LANE_OP_COUNT; each++)
            if (*each->spellings && work_class(each->work) == class)
                text_printf(&row, " %s", each->spellings);
        if (row.length) printf("| %s | `%s` |\n", class_name(class), row.bytes + 1);
        text_release(&row);
    }
    printf("\nFloating-point forms also take the rounding modes, `.ftz` and `.sat` where PTX allows them.\n\n"
           "## Everything else\n\n| Instruction | Class | Since | What it does |\n|---|---|---|---|\n");
#define RULE(mnemonics, rule, class, since, text) \
    printf("| `%s` | %s | sm_%d | %s |\n", mnemonics, class_name(CLASS_##class), since, text);
#define LACKING(...)
#define LACKING_WORDS(...)
#include "frontends/ptx/instructions.def"
#undef RULE
#undef LACKING
#undef LACKING_WORDS
    printf("\n## Refused by name\n\nOnly a launch that reaches one of these is stopped.\n\n| Instructions, "
           "or words in them | Feature |\n|---|---|\n");
#define RULE(...)
#define LACKING(mnemonics, feature) printf("| `%s` | %s |\n", mnemonics, feature);
#define LACKING_WORDS LACKING
#include "frontends/ptx/instructions.def"
}

int main(int argc, char **argv) {
    if (argc == 2 && strcmp(argv[1], "manual") == 0)
        write_manual();
    else if (argc == 2 && strcmp(argv[1], "completion") == 0)
        write_completion();
    else if (argc == 2 && strcmp(argv[1], "instructions") == 0)
        write_instructions();
    else
        return fputs("Usage: write_reference manual|completion|instructions\n", stderr), EXIT_BAD_INPUT;
    return fflush(stdout) != 0;
}
