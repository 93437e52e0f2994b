// Gives each name outside functions its meaning, within a unit and between units.
#include "frontends/ptx/unit.h"

Global *find_global(const Unit *unit, Token name) {
    return names_find(&unit->globals, name.text, name.length);
}

Global *expect_global(const Unit *unit, Parser *parser) {
    Token name = expect_token(parser, TOKEN_NAME, "the name of a function or variable");
    Global *global = find_global(unit, name);
    if (!global || (!global->function && !global->variable))
        reject(parser, name.text, "\"%.*s\" must be declared before this line", SHOWN(name));
    return global;
}

Global *declare_global(Unit *unit, Token name, Linkage linkage) {
    Global *global = find_global(unit, name);
    if (global) return global;
    NameMap *exports = &unit->frontend->exports;
    if (linkage != LINKAGE_PRIVATE) global = names_find(exports, name.text, name.length);
    if (!global) global = arena_allocate(unit_arena(unit), 1, sizeof *global);
    if (linkage != LINKAGE_PRIVATE) names_set(exports, name.text, name.length, global);
    names_set(&unit->globals, name.text, name.length, global);
    return global;
}

bool claim_definition(Parser *parser, Global *global, Token name, Linkage linkage) {
    bool is_defined = global->function ? global->function->is_defined : global->variable->is_defined;
    if (is_defined && linkage == LINKAGE_WEAK) return false;
    if (is_defined && !global->is_weak) reject(parser, name.text, "\"%.*s\" is defined twice", SHOWN(name));
    global->is_weak = linkage == LINKAGE_WEAK;
    return !global->function || !global->function->body; // code that has been lowered may be in use
}
