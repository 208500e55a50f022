/* Numbers as people type them. Each returns NULL, or else why the text will not do. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define QUANTITY_YEAR_US (UINT64_C(365) * 24 * 3600 * 1000000)

enum { QUANTITY_WHOLE_PPM = 1000000 };

/* "20ms", "20 ms", "0.5s", "3µs", "2 min", "1h", "0": exact, from 0 to 100 years. */
const char *quantity_duration(const char *text, uint64_t *us);

/* The same, but nanoseconds are rounded up: Wokwi's clock is finer than Pawl's. */
const char *quantity_delay(const char *text, uint64_t *us);

/* "12.5%", from 0 to 100%, in parts per million. */
const char *quantity_percent(const char *text, uint64_t *ppm);

/* "42" or "0x2A". False unless it is from `least` to `most`. */
bool quantity_whole(const char *text, uint64_t least, uint64_t most, uint64_t *number);

typedef struct {
    const char *name;
    uint64_t scale;
} quantity_unit;

/* A decimal in one of the units, which end with a null name; or a bare 0. It is false unless that
   scales to a whole number below 2^53. The unit's letter case counts only where that is ambiguous:
   in its `m` or `M`. */
bool quantity_scaled(const char *text, const quantity_unit *units, uint64_t *scaled);

/* Rounded down. */
uint64_t quantity_share(uint64_t whole, uint64_t ppm);
