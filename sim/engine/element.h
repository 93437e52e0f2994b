// One lane's element of an access, in the host's memory.
#pragma once

#include "isa/lanes/types.h"

LANE_FUNCTION uint64_t read_element(const char *host, unsigned bytes, bool is_signed) {
    switch (bytes) {
    case 1: return is_signed ? (uint64_t) * (const int8_t *)host : *(const uint8_t *)host;
    case 2: return is_signed ? (uint64_t) * (const int16_t *)host : *(const uint16_t *)host;
    case 4: return *(const uint32_t *)host;
    default: return *(const uint64_t *)host;
    }
}

LANE_FUNCTION void write_element(char *host, unsigned bytes, uint64_t value) {
    switch (bytes) {
    case 1: *(uint8_t *)host = (uint8_t)value; break;
    case 2: *(uint16_t *)host = (uint16_t)value; break;
    case 4: *(uint32_t *)host = (uint32_t)value; break;
    default: *(uint64_t *)host = value;
    }
}
