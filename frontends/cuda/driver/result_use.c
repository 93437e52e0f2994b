// Whether the program looks at a call's result: liveness of the result register, in objdump's listing of the
// code that follows the call. Whatever is not understood counts as a use, and so does all code but x86-64's.
#include "frontends/cuda/driver/driver.h"

#include <inttypes.h>
#include <stdio.h>

enum { LISTED_BYTES = 256, MOST_JUMPS = 24 };

typedef struct {
    const HostSite *site;
    struct {
        const char *code;
        int frame;
    } starts[MOST_JUMPS]; // of the paths to follow, each listed once
    int count;
} Walk;

typedef enum { GOES_ON, PATH_ENDS, MAY_USE } Effect;

static bool is_one_of(const char *mnemonic, const char *const *prefixes) {
    while (*prefixes && !starts_with(mnemonic, *prefixes)) prefixes++;
    return *prefixes;
}
#define IS_ONE_OF(mnemonic, ...) is_one_of(mnemonic, (const char *const[]){__VA_ARGS__, NULL})

static bool names_result(const char *operands) {
    return strstr(operands, "%rax") || strstr(operands, "%eax") || strstr(operands, "%ax") ||
           strstr(operands, "%al") || strstr(operands, "%ah");
}

static Effect continue_at(Walk *walk, const char *code, int frame) {
    for (int i = 0; i < walk->count; i++)
        if (walk->starts[i].code == code && walk->starts[i].frame == frame) return PATH_ENDS;
    if (!code || walk->count == MOST_JUMPS) return MAY_USE;
    walk->starts[walk->count].code = code;
    walk->starts[walk->count++].frame = frame;
    return PATH_ENDS;
}

// In AT&T syntax, where the destination comes last.
static Effect effect_on_result(const char *mnemonic, char *operands) {
    if (IS_ONE_OF(mnemonic, "nop", "cs", "data16", "endbr") || !strcmp(operands, "%ax,%ax")) return GOES_ON;
    if (starts_with(mnemonic, "xor") && !strcmp(operands, "%eax,%eax")) return PATH_ENDS;
    if (IS_ONE_OF(mnemonic, "mov", "lea", "pop") &&
        (ends_with(operands, "%eax") || ends_with(operands, "%rax"))) {
        operands[strlen(operands) - strlen("%eax")] = '\0';
        return names_result(operands) ? MAY_USE : PATH_ENDS;
    }
    if (names_result(operands) || starts_with(mnemonic, "cmpxchg")) return MAY_USE;
    if (starts_with(mnemonic, "call")) return PATH_ENDS; // no argument is passed in it
    bool is_plain = IS_ONE_OF(mnemonic, "mov", "lea", "push", "pop", "add", "sub", "and", "or", "xor", "inc",
                              "dec", "cmp", "test", "set", "cmov", "sh", "sa") ||
                    strstr(operands, "%xmm");
    return is_plain ? GOES_ON : MAY_USE;
}

static Effect follow_path(Walk *walk, const char *code, int frame) {
    LinkedAddress linked = linked_address(code);
    if (!linked.path) return MAY_USE;
    const char *base = code - linked.address;
    Words command = {0};
    words_add(&command, "objdump", "--disassemble", "--no-show-raw-insn");
    words_printf(&command, "--start-address=%#" PRIxPTR, linked.address);
    words_printf(&command, "--stop-address=%#" PRIxPTR, linked.address + LISTED_BYTES);
    Text listing = inspect_file(linked, &command);
    Effect effect = GOES_ON;
    for (char *rest = listing.bytes, *line; effect == GOES_ON && (line = strsep(&rest, "\n"));) {
        char mnemonic[32], operands[128] = "";
        if (sscanf(line, "%*x:%*[\t]%31s %127s", mnemonic, operands) < 1) continue;
        if (starts_with(mnemonic, "ret")) {
            effect = continue_at(
                walk, frame + 1 < HOST_SITE_FRAMES ? walk->site->returns_to[frame + 1] : NULL, frame + 1);
        } else if (*mnemonic == 'j') {
            effect =
                *operands == '*' ? MAY_USE : continue_at(walk, base + strtoull(operands, NULL, 16), frame);
            if (effect == PATH_ENDS && !starts_with(mnemonic, "jmp")) effect = GOES_ON;
        } else {
            effect = effect_on_result(mnemonic, operands);
        }
    }
    text_release(&listing);
    return effect;
}

bool site_drops_result(const HostSite *site) {
    Walk walk = {site, .count = 0};
#ifdef __x86_64__
    continue_at(&walk, site->returns_to[0], 0);
#endif
    for (int i = 0; i < walk.count; i++)
        if (follow_path(&walk, walk.starts[i].code, walk.starts[i].frame) != PATH_ENDS) return false;
    return walk.count > 0;
}
