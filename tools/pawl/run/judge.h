/* Gives a test of `pawl run` its result: it is played, and searched too if it asks for that. */
#pragma once

#include "base/run_options.h"
#include "build/build_cache.h"
#include "report/display.h"

typedef struct {
    const options *common;
    session_options playing;
    bool needs_play; /* An option watches the run, so tests must take turns. */
    build_cache *cache;
    display *screen;
    session_listener *listener; /* Hears each play. */
    void *context;
} judge;

/* The plain run alone, with its limits. Without steps it ends at `until_us`, unless that is 0. */
result *judge_play(const judge *how, const scenario *test, uint64_t until_us);

result *judge_test(const judge *how, const scenario *test);
