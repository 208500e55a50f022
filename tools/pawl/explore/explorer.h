/* A way to search and replay on one target. */
#pragma once

#include "../options.h"
#include "../workshop.h"
#include "finding.h"
#include "settings.h"
#include "token.h"

typedef struct {
    settings chosen;
    uint64_t seed;
    uint64_t work_limit;
    uint64_t shard, shards; /* From 0. */
} search_order;

typedef struct {
    bool debugs;
    session_listener *listener; /* Hears the replayed run. */
    void *context;
    bool stream_events;
} replay_order;

typedef struct {
    const char *target;
    const char *build; /* The group of targets.ini that builds firmware for it. */

    /* An error means bad set-up; in a replay, also a token that does not fit. */
    exploration *(*search)(const scenario *test, const image *built, const search_order *order,
                           GError **error);
    finding *(*replay)(const scenario *test, const image *built, const token *word,
                       const replay_order *order, GError **error);
} explorer;

extern const explorer host_explorer, qemu_explorer, pico2_explorer;

/* How far a search got. */
typedef struct {
    uint64_t covered;  /* Every schedule with fewer interruptions is searched. */
    const char *limit; /* One of the search's own that it met, or null. */
    bool left_out;     /* The bound on interruptions left schedules out. */
    bool stalled;      /* The bound on stalls did. */
} search_reach;

/* Says why a search stopped early, and which of the order's bounds mattered. */
void explorer_add_bounds(exploration *search, const search_order *order, search_reach reach);

/* Also loads how to build for it. */
const explorer *explorer_load(const char *target_name, target **chip, GError **error);

/* Builds and searches. `order` holds the command line's settings. Bad input is in the result. */
exploration *explorer_search(const explorer *way, const scenario *test, workshop *shop,
                             search_order order);

/* Builds for the token's target, and replays. */
finding *explorer_replay(const scenario *test, const token *word, const replay_order *order,
                         GError **error);

/* The whole search, with no settings given. */
search_order explorer_order(const options *common);

/* For `pawl run`: the search that a scenario asks for, as a test's result. */
result *explorer_run(const scenario *test, const options *common);
