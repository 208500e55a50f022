/* Gives a test of `pawl run` its result: by playing it, by searching it, or by both. */
#pragma once

#include "display.h"
#include "options.h"
#include "workshop.h"

typedef struct {
    const options *common;
    session_options playing;
    bool needs_play; /* An option watches the run, which it cannot do to a search. */
    workshop *shop;
    display *screen;
    session_listener *listener; /* Hears each play. */
    void *context;
} judge;

result *judge_test(const judge *how, const scenario *test);
