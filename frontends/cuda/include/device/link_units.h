// Joins the device code of several .cu files that clang compiled as relocatable. warpsim compiles this once
// for such a program, with WARPSIM_UNITS(UNIT) listing the function that each object calls as it starts.
//
// The runtime library is then given what nvcc's device link gives it: one wrapper that lists all the units.

struct Wrapper {
    int magic, version;
    const void *code;
    const void **units; // in version 2; ended by null
};
typedef void RegisterNames(void **module);

extern "C" void **__cudaRegisterFatBinary(void *wrapper);
extern "C" void __cudaRegisterFatBinaryEnd(void **module);

#define COUNT_UNIT(name) +1
enum { UNIT_COUNT = 0 WARPSIM_UNITS(COUNT_UNIT) };

static inline void add_unit(RegisterNames *register_names, const Wrapper *unit) {
    static const void *units[UNIT_COUNT + 1];
    static RegisterNames *registrars[UNIT_COUNT + 1];
    static int count;
    static Wrapper all;
    units[count] = unit->code;
    registrars[count] = register_names;
    if (++count < UNIT_COUNT) return;
    all = {unit->magic, 2, unit->code, units};
    void **module = __cudaRegisterFatBinary(&all);
    for (int i = 0; i < count; i++) registrars[i](module);
    __cudaRegisterFatBinaryEnd(module);
}

#define DEFINE_UNIT(name)                                                                                 \
    extern "C" void name(RegisterNames *register_names, const Wrapper *unit, void *, void (*)(void **)) { \
        add_unit(register_names, unit);                                                                   \
    }
WARPSIM_UNITS(DEFINE_UNIT)
