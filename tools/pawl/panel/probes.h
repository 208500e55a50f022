/* Where the firmware keeps its channels, mutexes and pins. The debug information tells, so the
   firmware pays nothing for being looked at. */
#pragma once

#include "debuginfo/image.h"

typedef enum {
    PROBE_CHANNEL,     /* Its count of elements. */
    PROBE_MUTEX,       /* The address of its holder. */
    PROBE_PIN_CLAIMED, /* These two are booleans. */
    PROBE_PIN_IS_OUTPUT,
    PROBE_PULLED_UP, /* A bit for each pin. */
} probe_kind;

/* A word of the firmware's memory. */
typedef struct {
    probe_kind kind;
    uint64_t address, size;
    char *name;
    uint64_t detail; /* A channel's capacity, or the pin. */
} probe;

/* The first 256 channels and mutexes in static variables, and then the pins. */
GArray *probes_find(const image *built);
