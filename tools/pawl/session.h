/* Plays one test on a target, as the player's client. */
#pragma once

#include "launch.h"
#include "scenario.h"
#include "serial_log.h"

typedef struct {
    uint64_t seed;
    uint64_t work_limit;
    bool stream_events;
    launch_options launch;
} session_options;

/* What a run left. The messages own their texts, each of which also ends in a null byte. */
typedef struct {
    const scenario *test;
    const image *built;
    pawl_message verdict;
    const script_entry *step; /* In hand at the end; null if there was none left. */
    script_cursor cursor;     /* Just behind that step. */
    GArray *post_mortem;      /* Of pawl_message. */
    serial_log serial;
    GStringChunk *texts;
} session;

/* Hears SERIAL, PROGRESS, WANT_STEPS, EVENT and STEP_BEGUN, for which `run->step` is that step. */
typedef void session_listener(const session *run, const pawl_message *message, void *context);

/* A target that is lost on the way gives a verdict of a crash. An error means bad set-up. */
session *session_play(const scenario *test, const image *built, const session_options *options,
                      session_listener *listener, void *context, GError **error);

void session_free(session *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(session, session_free)
