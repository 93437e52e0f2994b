// Reads the two ELF sections that matter: the one that registers device code, and the names of libraries.
#include "frontends/toolchain/executable.h"

#include <elf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    int file;
    uint64_t bytes;
    Elf64_Ehdr header;
} Elf;

typedef struct {
    char *bytes; // NULL if there is no such section; otherwise followed by a NUL
    size_t length;
} Section;

static bool read_at(const Elf *elf, void *to, size_t length, uint64_t offset) {
    return pread(elf->file, to, length, (off_t)offset) == (ssize_t)length;
}

static bool read_section_header(const Elf *elf, unsigned index, Elf64_Shdr *header) {
    return index < elf->header.e_shnum &&
           read_at(elf, header, sizeof *header, elf->header.e_shoff + index * sizeof *header);
}

static Section read_section(const Elf *elf, unsigned index) {
    Elf64_Shdr header;
    if (!read_section_header(elf, index, &header) || header.sh_size > elf->bytes) return (Section){0};
    Section section = {calloc(header.sh_size + 1, 1), header.sh_size};
    if (section.bytes && read_at(elf, section.bytes, section.length, header.sh_offset)) return section;
    free(section.bytes);
    return (Section){0};
}

static Section find_section(const Elf *elf, const char *name) {
    Section names = read_section(elf, elf->header.e_shstrndx), found = {0};
    Elf64_Shdr header;
    for (unsigned i = 0; !found.bytes && read_section_header(elf, i, &header); i++)
        if (header.sh_name < names.length && strcmp(names.bytes + header.sh_name, name) == 0)
            found = read_section(elf, i);
    free(names.bytes);
    return found;
}

static bool mentions(Section section, const char *text) {
    return section.bytes && memmem(section.bytes, section.length, text, strlen(text));
}

static bool check_runtime(const Elf *elf, const char *path, Error *error) {
    Section wrappers = find_section(elf, ".nvFatBinSegment"), imports = find_section(elf, ".dynstr");
    bool ok = true;
    if (!mentions(imports, "libcudart.so") && wrappers.bytes)
        ok = fail(error,
                  "%s has the CUDA runtime linked in statically, so warpsim cannot take its place.\n"
                  "  Rebuild it with `nvcc -cudart shared` (in CMake, -DCMAKE_CUDA_RUNTIME_LIBRARY=Shared),\n"
                  "  or give warpsim the .cu file.",
                  path);
    else if (mentions(imports, "libcudart.so.") && !mentions(imports, "libcudart.so.12") &&
             !mentions(imports, "libcudart.so.13"))
        ok = fail(error,
                  "%s needs a CUDA runtime other than 12 or 13, which are the ones that warpsim replaces.\n"
                  "  Rebuild it with one of those and `nvcc -cudart shared`, or give warpsim the .cu file.",
                  path);
    free(wrappers.bytes);
    free(imports.bytes);
    return ok;
}

bool executable_is_runnable(const char *path, Error *error) {
    Elf elf = {.file = open(path, O_RDONLY | O_CLOEXEC)};
    if (elf.file < 0) return true; // starting it will say why
    struct stat status;
    bool is_elf = fstat(elf.file, &status) == 0 && read_at(&elf, &elf.header, sizeof elf.header, 0) &&
                  memcmp(elf.header.e_ident, ELFMAG, SELFMAG) == 0 &&
                  elf.header.e_ident[EI_CLASS] == ELFCLASS64;
    if (is_elf) elf.bytes = (uint64_t)status.st_size;
    bool ok = !is_elf || check_runtime(&elf, path, error);
    close(elf.file);
    return ok;
}
