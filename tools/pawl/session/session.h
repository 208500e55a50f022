/* Plays one test on a target, as the player's client. */
#pragma once

#include "device.h"
#include "scenario/scenario.h"
#include "serial_log.h"

typedef struct {
    uint64_t seed;
    uint64_t work_limit;
    uint64_t stream_events; /* PAWL_STREAM flags. */
    launch_options launch;
} session_options;

/* What a run left. The messages own their texts, each of which also ends in a null byte. */
typedef struct {
    const scenario *test;
    const image *built;
    pawl_message verdict;
    const script_entry *step; /* In hand at the end; null if there was none left. */
    script_cursor cursor;     /* Just behind that step. */
    bool awaits_steps;        /* An open scenario has run out of them. */
    uint64_t pins_in_use;     /* After a failure: a bit for each that was claimed or driven. */
    bool is_vacuous;     /* Every step held, but `step` did so on a pin that was never in use. */
    GArray *post_mortem; /* Of pawl_message. */
    serial_log serial;
    GStringChunk *texts;
    struct conversation *talk; /* Null once the target is gone. */
} session;

/* Hears all but the post-mortem. At a STEP_BEGUN, `run->step` is that step. */
typedef void session_listener(const session *run, const pawl_message *message, void *context);

session_listener session_ignore;

/* A target that is lost on the way gives a verdict of a crash. An error means bad set-up. */
session *session_play(const scenario *test, const image *built, const session_options *options,
                      session_listener *listener, void *context, GError **error);

/* The same in parts, for a client that has more to do than wait. Hear messages up to the VERDICT,
   and reply to each PAUSED; their texts last until the next. */
session *session_start(const scenario *test, const image *built, const session_options *options,
                       GError **error);
bool session_has_message(session *run, int timeout_ms);
bool session_hear(session *run, pawl_message *message, GError **error);
void session_reply(session *run, const void *bytes, size_t size);

/* A copy of a paused run, which goes on by itself; null if the host has no room for one. */
session *session_fork(const session *paused);

/* Lets a run that awaits steps go on, once its scenario has more or is no longer open. */
void session_send_steps(session *run);

/* After the verdict: lets the target end by itself, as it may have a profile to write. */
void session_end(session *run);

/* After a failure: whether the step judges a pin that nothing has claimed or driven. */
bool session_judges_unused_pin(const session *run, const script_entry *entry);

/* A copy of the message whose texts are in the chunk, each ended by a null byte. */
pawl_message session_keep(GStringChunk *texts, pawl_message message);

void session_free(session *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(session, session_free)
