// Where a buffer in the host's ordinary memory must end. Each bound may be a little too far, but is never too
// near: a variable's comes from the symbol table, a local array's is the end of its stack frame, and a block
// from malloc or new ends with its chunk in glibc's heap.
#include "frontends/cuda/driver/driver.h"
#include "support/file.h"

#include <inttypes.h>
#include <malloc.h>
#include <unistd.h>
#include <unwind.h>

// Variables

typedef struct {
    uintptr_t address, bytes;
} Symbol;

typedef struct {
    uintptr_t base; // where the file is loaded
    ARRAY(Symbol) symbols;
} SymbolTable;

static const SymbolTable *symbols_of(LinkedAddress linked, uintptr_t base) {
    static ARRAY(SymbolTable) tables;
    FOR_EACH (table, tables)
        if (table->base == base) return table;
    SymbolTable table = {.base = base};
    Words command = {0};
    words_add(&command, "nm", "--portability", "--defined-only");
    Text listing = inspect_file(linked, &command);
    for (char *rest = listing.bytes, *line; (line = strsep(&rest, "\n"));) { // NAME TYPE ADDRESS [SIZE]
        strsep(&line, " ");
        if (!line || !*line || !strchr("bBdDrRuV", *line)) continue;
        Symbol symbol = {.address = strtoull(line + 1, &line, 16)};
        symbol.bytes = strtoull(line, NULL, 16);
        ARRAY_PUSH(table.symbols, symbol);
    }
    text_release(&listing);
    ARRAY_PUSH(tables, table);
    return &tables.items[tables.count - 1];
}

static size_t room_in_variable(uintptr_t address) {
    LinkedAddress linked = linked_address(pointer_to(address));
    if (!linked.path) return 0;
    size_t room = 0;
    FOR_EACH (symbol, symbols_of(linked, address - linked.address)->symbols)
        if (linked.address - symbol->address < symbol->bytes)
            room = MAX(room, symbol->address + symbol->bytes - linked.address);
    return room;
}

// The calling thread's stack

typedef struct {
    uintptr_t address, frame_start, frame_end;
} FrameSearch;

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *frame, void *context) {
    FrameSearch *search = context;
    uintptr_t boundary = _Unwind_GetCFA(frame);
    *(boundary <= search->address ? &search->frame_start : &search->frame_end) = boundary;
    return search->frame_end ? _URC_END_OF_STACK : _URC_NO_REASON;
}

static size_t room_in_frame(uintptr_t address) {
    FrameSearch search = {.address = address};
    _Unwind_Backtrace(visit_frame, &search);
    return search.frame_start && search.frame_end ? search.frame_end - address : 0;
}

// glibc's heap. A chunk is a header and a block, and the block also has the first word of the next header.

typedef struct {
    size_t previous_bytes, bytes_and_flags;
} ChunkHeader;

enum { CHUNK_IS_MAPPED = 2, LEAST_CHUNK = 32, LEAST_MAPPED_CHUNK = 128 << 10 };

// Headers lie outside any block, which a sanitizer would object to.
__attribute__((no_sanitize("address", "thread"))) static ChunkHeader header_at(uintptr_t chunk) {
    const volatile ChunkHeader *header = pointer_to(chunk);
    return (ChunkHeader){header->previous_bytes, header->bytes_and_flags};
}

static uintptr_t find_heap_start(void) {
    Text maps = {0};
    Error ignored;
    const char *line =
        read_file("/proc/self/maps", &maps, &ignored) ? strstr(text_string(&maps), " [heap]\n") : NULL;
    while (line && line > maps.bytes && line[-1] != '\n') line--;
    uintptr_t start = line ? strtoull(line, NULL, 16) : UINTPTR_MAX;
    text_release(&maps);
    return start;
}

// Only a walk from the first chunk tells a header from data that looks like one. A program with very many
// blocks and copies uses up the steps, and goes unchecked from then on.
static size_t room_in_heap(uintptr_t address) {
    static uintptr_t heap_start;
    static uint64_t steps_left = 20000000;
    if (!heap_start) heap_start = find_heap_start();
    if (address >= (uintptr_t)sbrk(0)) return 0;
    for (uintptr_t chunk = heap_start; chunk <= address - sizeof(ChunkHeader) && steps_left; steps_left--) {
        size_t bytes = header_at(chunk).bytes_and_flags & ~(size_t)1; // the other flags are never set here
        if (bytes < LEAST_CHUNK || bytes % sizeof(ChunkHeader) ||
            __builtin_add_overflow(chunk, bytes, &chunk))
            break;
        if (address < chunk + sizeof(size_t)) return chunk + sizeof(size_t) - address;
    }
    return 0;
}

// A large block has whole pages to itself. It is known only by its first byte.
static size_t room_in_mapped_chunk(uintptr_t address) {
    size_t page = (size_t)getpagesize();
    if (address % page != sizeof(ChunkHeader) || address < page) return 0;
    ChunkHeader header = header_at(address - sizeof header);
    size_t bytes = header.bytes_and_flags - CHUNK_IS_MAPPED;
    bool is_chunk = !header.previous_bytes && bytes % page == 0 && bytes >= LEAST_MAPPED_CHUNK &&
                    bytes <= mallinfo2().hblkhd;
    return is_chunk ? bytes - sizeof header : 0;
}

bool host_buffer_is_overrun(CUdeviceptr start, size_t bytes, HostBuffer *buffer) {
    static const struct {
        size_t (*room_from)(uintptr_t address); // 0 if it is not known
        const char *description;
    } KINDS[] = {{room_in_variable, "a static array or variable"},
                 {room_in_frame, "a local array or variable"},
                 {room_in_heap, "a block from malloc or new"},
                 {room_in_mapped_chunk, "a block from malloc or new"}};
    for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
        *buffer = (HostBuffer){KINDS[i].room_from(start), KINDS[i].description};
        // Another thread that changes the heap can lead one walk astray, but not two alike.
        if (buffer->room) return bytes > buffer->room && KINDS[i].room_from(start) == buffer->room;
    }
    return false;
}
