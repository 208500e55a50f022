/* What a search comes to, in words, on any target. */
#pragma once

#include "report/result.h"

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
    unsigned interruptions;
    bool is_fewest;      /* No schedule with fewer fails. */
    bool is_unoptimised; /* It fails only in that build. */
    bool is_renewed;     /* It was searched for again, as its token was of an older format. */
    char *token;
    unsigned access_count;
    finding_access accesses[3];
} finding;

/* From the best outcome to the worst. */
typedef enum {
    SEARCH_EXHAUSTED,
    SEARCH_SAMPLED,
    SEARCH_STOPPED,
    SEARCH_FOUND,
    SEARCH_ERROR,
} search_outcome;

typedef struct {
    const scenario *test;
    char *target; /* That searched. */
    search_outcome outcome;
    uint64_t schedules;
    uint64_t elapsed_us;
    GPtrArray *findings;
    GPtrArray *bounds; /* Sentences on what the search did not cover. */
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

/* Takes the search of another build, after one that found nothing. If this passes too, the bounds
   stay those of the first, which is the one that ships. */
void exploration_merge(exploration *search, exploration *later);

void exploration_add_bound(exploration *search, const char *format, ...) G_GNUC_PRINTF(2, 3);

void exploration_free(exploration *search);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(exploration, exploration_free)
