// docs/instructions.md: every PTX instruction, from the tables of the operations and of the parser.
#include "isa/operation.h"
#include "support/alloc.h"
#include "tools/dev/reference/pages.h"

#include <ctype.h>
#include <stdio.h>

// The spellings that differ only in type, such as mul.hi.u32 and mul.hi.s64.
typedef struct {
    char *stem;
    InstructionClass class;
    Text types;
} Family;

typedef ARRAY(Family) Families;

static bool is_type(const char *word) {
    return strcmp(word, "pred") == 0 || starts_with(word, "bf16") ||
           (strchr("usbf", word[0]) && isdigit((unsigned char)word[1]) && isdigit((unsigned char)word[2]));
}

static Family *family_of(Families *families, const char *stem, InstructionClass class) {
    FOR_EACH (family, *families)
        if (family->class == class && strcmp(family->stem, stem) == 0) return family;
    ARRAY_PUSH(*families, (Family){copy_string(stem), .class = class});
    return &families->items[families->count - 1];
}

static void add_spelling(Families *families, char *spelling, InstructionClass class) {
    Text stem = {0}, type = {0};
    text_printf(&stem, "%s", strsep(&spelling, "."));
    for (const char *word; (word = strsep(&spelling, "."));)
        text_printf(is_type(word) ? &type : &stem, ".%s", word);
    Text *types = &family_of(families, stem.bytes, class)->types;
    char *quoted = format_string(" `%s`", text_string(&type));
    if (!strstr(text_string(types), quoted))
        text_printf(types, "%s", quoted); // modifiers may come in two orders
    free(quoted);
    text_release(&stem);
    text_release(&type);
}

static int by_stem(const void *a, const void *b) {
    const Family *left = a, *right = b;
    int order = strcmp(left->stem, right->stem);
    return order ? order : (int)left->class - (int)right->class;
}

static void write_arithmetic(void) {
    Families families = {0};
    for (const Operation *each = OPERATIONS; each < OPERATIONS + LANE_OP_COUNT; each++) {
        char *spellings = copy_string(each->spellings), *rest = spellings;
        for (char *spelling; (spelling = strsep(&rest, " ")) && *spelling;)
            add_spelling(&families, spelling, work_class(each->work));
        free(spellings);
    }
    if (families.items) qsort(families.items, families.count, sizeof *families.items, by_stem);
    printf("\n## Arithmetic and logic\n\n"
           "Add a type to the name, as in `mul.hi.u32`; only `prmt` has it before the mode. Floating-point\n"
           "forms also take the rounding modes, `.ftz` and `.sat` where PTX allows them.\n\n"
           "| Instruction | Types | Class |\n|---|---|---|\n");
    FOR_EACH (family, families) {
        printf("| `%s` |%s | %s |\n", family->stem, family->types.bytes, class_name(family->class));
        free(family->stem);
        text_release(&family->types);
    }
    free(families.items);
}

// Each word in code type, so that a search finds it whole.
static void write_words(const char *words) {
    printf("| `");
    for (const char *c = words; *c; c++) *c == ' ' ? printf("`, `") : putchar(*c);
    printf("` |");
}

static void write_rules(void) {
    printf("\n## Moves, memory, control and warps\n\n| Instruction | Class | Since | What it does "
           "|\n|---|---|---|---|\n");
#define RULE(mnemonics, rule, class, since, text) \
    write_words(mnemonics);                       \
    printf(" %s | sm_%d | %s |\n", class_name(CLASS_##class), since, text);
#define LACKING(...)
#define LACKING_WORDS(...)
#include "frontends/ptx/instructions.def"
#undef RULE
#undef LACKING
#undef LACKING_WORDS
}

static void write_refusals(void) {
    printf("\n## Refused by name\n\nOnly a launch that reaches one of these is stopped.\n\n"
           "| Instructions, or words in them | Feature |\n|---|---|\n");
#define RULE(...)
#define LACKING(mnemonics, feature) \
    write_words(mnemonics);         \
    printf(" %s |\n", feature);
#define LACKING_WORDS LACKING
#include "frontends/ptx/instructions.def"
}

void write_instructions_page(void) {
    printf("# Instructions\n\n"
           "Every PTX instruction that warpsim runs. [ptx.md](ptx.md) says how to write a kernel with them, "
           "and the class is\n"
           "what [cost tables](running.md#counting) weigh. `build/bin/write_reference instructions` writes "
           "this page.\n\n"
           "- [Arithmetic and logic](#arithmetic-and-logic), in alphabetical order\n"
           "- [Moves, memory, control and warps](#moves-memory-control-and-warps), with comparisons, "
           "conversions, matrices and textures\n"
           "- [Refused by name](#refused-by-name)\n");
    write_arithmetic();
    write_rules();
    write_refusals();
}
