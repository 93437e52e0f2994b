#include "tools/warpsim/crosscheck/packing.h"

#include "support/alloc.h"
#include "support/text.h"

#include <stdint.h>
#include <zlib.h>

static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

char *pack_bytes(const char *bytes, size_t length) {
    uLongf packed_length = compressBound(length);
    uint8_t *packed = allocate(packed_length + 2, 1);
    compress2(packed, &packed_length, (const Bytef *)bytes, length, Z_BEST_SPEED);
    char *text = allocate(divide_up(packed_length, 3) * 4 + 1, 1), *next = text;
    for (size_t at = 0; at < packed_length; at += 3) {
        uint32_t group = (uint32_t)packed[at] << 16 | (uint32_t)packed[at + 1] << 8 | packed[at + 2];
        for (size_t digit = 0; digit < 4; digit++)
            *next++ = (char)(at + digit > packed_length ? '=' : DIGITS[group >> (18 - 6 * digit) & 63]);
    }
    free(packed);
    return text;
}

bool unpack_bytes(const char *text, char *bytes, size_t length) {
    size_t count = 0;
    uint8_t *packed = allocate(strlen(text) + 1, 1);
    const char *digit;
    for (uint32_t group = 0, bits = 0; *text && (digit = strchr(DIGITS, *text)); text++) {
        group = group << 6 | (uint32_t)(digit - DIGITS);
        if ((bits += 6) >= 8) packed[count++] = (uint8_t)(group >> (bits -= 8));
    }
    uLongf unpacked = length;
    bool ok = uncompress((Bytef *)bytes, &unpacked, packed, count) == Z_OK && unpacked == length;
    free(packed);
    return ok;
}
