/* What the tests of blocking threads share. */
#pragma once

#include "support.h"

static uint32_t limit_ms;

/* Blocks for at most `limit_ms`, unless that is 0. Gives whether the wait took effect. */
#define WAIT(...)                                                                                  \
    ({                                                                                             \
        PAWL_BRANCHES(2) race;                                                                     \
        limit_ms ? (PAWL_BLOCK(pawl_within(&race, pawl_ms(limit_ms), __VA_ARGS__)),                \
                    !pawl_timed_out(&race))                                                        \
                 : (PAWL_BLOCK(__VA_ARGS__), true);                                                \
    })

enum { HELP_MS = 5 };

/* When what the thread waits for comes. */
static pawl_instant help_time;

/* `attempt` must time out before that, and then end on time. */
static inline void expect_to_block(bool (*attempt)(void), bool with_timeout)
{
    if (with_timeout) {
        const pawl_instant timeout = in_ms(limit_ms = 2);
        PAWL_ASSERT(!attempt() && on_time(timeout));
    }
    limit_ms = with_timeout ? 1000 : 0;
    PAWL_ASSERT(attempt() && on_time(help_time));
}
