/* Between a hardware counter of 1 to 32 bits that counts up, and 64 bits of ticks. Ports use this
   for the system clock, and <pawl/driver/counter.h> for the others. */
#pragma once

#include <stdint.h>

static inline uint32_t pawl_count_max(unsigned bits)
{
    return UINT32_MAX >> (32 - bits);
}

/* The ticks now, from those of a reading less than a wrap ago. It needs no overflow flag, and so
   cannot race with one. Mask from reading `count` until the result is stored. */
static inline uint64_t pawl_extend(uint64_t ticks, uint32_t count, unsigned bits)
{
    return ticks + ((count - (uint32_t)ticks) & pawl_count_max(bits));
}

/* When to interrupt next on the way to `deadline`: never before `now`, and within half a wrap. The
   other half is how long that interrupt may be held off. */
static inline uint64_t pawl_narrow(uint64_t now, uint64_t deadline, unsigned bits)
{
    const uint32_t half_wrap = pawl_count_max(bits) / 2 + 1;
    return deadline < now ? now : deadline - now < half_wrap ? deadline : now + half_wrap;
}
