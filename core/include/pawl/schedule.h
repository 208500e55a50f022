/* How a client steers one run of a device, to search it instruction by instruction.

   The SETUP's text is a pawl_schedule, cut behind its last move. The device answers with LANDING
   messages. Positions are in ticks of the device's own, counted only while the firmware is busy,
   and afresh from each move. Both ends are little-endian. */
#pragma once

#include <stdint.h>

enum { PAWL_SCHEDULE_MOVES_MAX = 120, PAWL_SCHEDULE_PATIENCE_INSTRUCTIONS = 10000 };

typedef struct {
    uint32_t position; /* Of a landing; for a choice, how many others come before it. */
    uint16_t is_choice;
    uint16_t option; /* The value chosen, or which of the things that can arrive does. */
} pawl_schedule_move;

typedef struct {
    uint64_t stall_us; /* How far the clock may be put forward, in all. */
    uint32_t restarts; /* After its verdict the device begins again with HELLO. */
    uint32_t tells;    /* It gives each landing's backtrace. */
    pawl_schedule_move moves[PAWL_SCHEDULE_MOVES_MAX];
} pawl_schedule;

/* What a LANDING message tells, with its `values`. */
typedef enum {
    PAWL_LANDED,        /* The position reached, the number of options, a digest of the state. */
    PAWL_LANDED_FIRING, /* The line. */
    PAWL_LANDED_ALARM,
    PAWL_LANDED_STIMULUS,
    PAWL_LANDED_FRAME,  /* An address, as in FRAME. */
    PAWL_LANDED_CHOICE, /* The value, and the number of options. */

    /* What a longer schedule could do behind the last move. */
    PAWL_LANDING_MAY_CHOOSE,      /* How many choices came before, and the number of options. */
    PAWL_LANDING_MAY_LAND,        /* From, to, and a step in ticks that misses no instruction. */
    PAWL_LANDING_MAY_LAND_MASKED, /* A mask puts no landing off. */

    /* Bounds that the run met. */
    PAWL_LANDING_LOST_PATIENCE,
    PAWL_LANDING_STALL_TOO_LONG,
} pawl_landing_news;
