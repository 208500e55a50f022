#include "copy.h"

#include <pawl/port/port.h>

PAWL_HOT void pawl_copy_bytes(void *destination, const void *source, size_t size)
{
    unsigned char *to = destination;
    const unsigned char *from = source;
    /* Where `size` is read at run time, gcc would warn of words that a byte's copy never moves. */
    __asm__("" : "+r"(to), "+r"(from));
    for (const unsigned char *end = from + (size & ~(sizeof(uint32_t) - 1)); from != end;) {
        __builtin_memcpy(to, from, sizeof(uint32_t));
        to += sizeof(uint32_t);
        from += sizeof(uint32_t);
    }
    if (size & sizeof(uint16_t)) {
        __builtin_memcpy(to, from, sizeof(uint16_t));
        to += sizeof(uint16_t);
        from += sizeof(uint16_t);
    }
    if (size & 1) {
        *to = *from;
    }
}
