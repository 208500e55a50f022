/* Searches and replays, on the machine. */
#pragma once

#include "base/run_options.h"
#include "build/build_cache.h"
#include "finding.h"
#include "scenario/search_settings.h"
#include "token.h"

typedef struct {
    settings chosen;
    uint64_t seed;
    uint64_t work_limit;
    uint64_t shard, shards; /* From 0. */
    job_lifetime known;     /* These two are from the search of another build. */
    uint64_t known_stops;
} search_order;

typedef struct {
    bool debugs;
    session_listener *listener; /* Hears the replayed run. */
    void *context;
    bool stream_events;
} replay_order;

/* Firmware is searched as it ships, and then unoptimised. */
enum { BUILD_SHIPPED, BUILD_UNOPTIMISED, BUILD_COUNT };

typedef struct {
    target *chips[BUILD_COUNT];
    build_cache caches[BUILD_COUNT];
    GString *warnings; /* Of the unoptimised builds, which would only repeat the others. */
} explorer;

/* For the target that searches in place of the one that is named. */
explorer *explorer_new(const char *target_name, bool is_release, GError **error);
void explorer_free(explorer *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(explorer, explorer_free)

/* Builds and searches. `order` holds the command line's settings. Bad input is in the result. */
exploration *explorer_search(explorer *self, const scenario *test, search_order order);

/* Builds as the token says, and replays. */
finding *explorer_replay(const scenario *test, const token *word, const replay_order *order,
                         GError **error);

/* The whole search, with no settings given. */
search_order explorer_order(const options *common);

/* For `pawl run`: the search that a scenario asks for, as a test's result. It also gives
   exploration_play_us. */
result *explorer_run(const scenario *test, const options *common, uint64_t *play_us);
