/* What a search comes to, in words, on any target. */
#pragma once

#include "report/result.h"

#include "search/job.h"

typedef struct {
    bool is_write;
    char *file;
    unsigned line;
} finding_access;

typedef struct {
    const char *kind; /* "assert", "deadlock", "atomicity" and so on */
    char *file;
    unsigned line;
    char *message;
    char *report;     /* The failure's own, on many lines. */
    GPtrArray *story; /* Of sentences. */
    GArray *marks; /* For each of the first so many of those: whether it tells an interruption. */
    GPtrArray *hints; /* Sentences on the settings that it rests on. */
    unsigned interruptions;
    bool is_fewest;      /* No schedule with fewer fails. */
    bool is_unoptimised; /* It fails only in that build. */
    bool is_renewed;     /* It was searched for again, as its token was of an older format. */
    char *token;
    unsigned access_count;
    finding_access accesses[3];
    char *variable;       /* That they touch, in words. */
    const char *harmless; /* The kind of harmless code that they look like, or null. */
} finding;

/* Victims that are no function of the user's. */
#define COVERAGE_SLEEP "(sleep)"
#define COVERAGE_OWN_HANDLER "(Pawl's handler)"

/* A handler, or a function of modelled hardware. */
typedef struct {
    char *name;
    GPtrArray *victims; /* What it has come into, in words; none if it never ran. */
} handler_coverage;

/* From the best outcome to the worst. */
typedef enum {
    SEARCH_EXHAUSTED,
    SEARCH_BOUNDED,
    SEARCH_SAMPLED,
    SEARCH_STOPPED,
    SEARCH_FOUND,
    SEARCH_ERROR,
    SEARCH_SKIPPED, /* It is for other targets, and has no rank. */
} search_outcome;

typedef struct {
    const scenario *test;
    char *target; /* That searched. */
    search_outcome outcome;
    uint64_t schedules;
    uint64_t elapsed_us;
    uint64_t widening_us; /* Of that. */
    uint64_t stops;
    job_lifetime lifetime;
    uint64_t horizon_us; /* Up to which anything may happen, if a horizon has cut it; or 0. */
    GPtrArray *findings;
    GPtrArray *bounds; /* Sentences on what the search did not cover. */
    GArray *handlers;  /* Of handler_coverage. */
    GPtrArray *waits;  /* Sentences on waits that end in some schedules and never in others. */
    char *error;
} exploration;

/* From a failed run. Its story is empty. */
finding *finding_of_result(const result *failure);

/* Takes the accesses' files. `variable` says what they touch. */
finding *finding_of_accesses(const finding_access accesses[3], const char *variable);

/* For a schedule that failed in the search, and not when it was confirmed. */
void finding_set_unrepeatable(GError **error);

void finding_free(finding *found);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(finding, finding_free)

exploration *exploration_new(const scenario *test);

/* Takes the finding. One with the same accesses as an earlier one is dropped. */
void exploration_add(exploration *search, finding *found);

/* Takes the search of the unoptimised build, after one that found nothing. If this passes too, the
   bounds stay those of the first, which is the one that ships. */
void exploration_merge(exploration *search, exploration *later);

void exploration_add_bound(exploration *search, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* For a scenario without steps: how long its plain run is. 0 if main returns. */
uint64_t exploration_play_us(const exploration *search);

void exploration_free(exploration *search);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(exploration, exploration_free)
