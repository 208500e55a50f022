/* A tree of timers that any context may edit. Firmware needs none of this directly. */
#pragma once

#include <pawl/driver/waiter.h>

/* A subtree on its way to the two sides of a deadline. */
typedef struct {
    pawl_waiter *rest;
    pawl_waiter **earlier;
    pawl_waiter **later;
} pawl_timer_split;

/* Two subtrees on their way into one link. */
typedef struct {
    pawl_waiter **link;
    pawl_waiter *earlier;
    pawl_waiter *later;
} pawl_timer_zip;

/* Zero is empty. */
typedef struct pawl_shared_timers {
    pawl_waiter *root;
    /* The next step of the edit that is under way, or null. */
    void (*step)(struct pawl_shared_timers *timers, uint32_t state);
    pawl_waiter *subject;
    union {
        pawl_waiter **link; /* Between edits, to the earliest. */
        pawl_timer_split split;
        pawl_timer_zip zip;
    };
    uint32_t searches; /* How many have ended. */
} pawl_shared_timers;
