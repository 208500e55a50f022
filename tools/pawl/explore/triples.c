#include "triples.h"

#include "base/text.h"
#include "story.h"

enum {
    FAILURE,
    LOST_UPDATE,  /* R-W-W */
    CHANGED_READ, /* R-W-R */
    TORN_WRITE,   /* W-R-W */
    LOST_WRITE,   /* W-W-R */
    CLEARED_FLAG, /* R-W-W whose read polls. It merges events, which is often meant. */
    POLLED_FLAG,
    INITIALISATION,
};

/* One instruction that reads again and again, and expects another value. */
static bool polls(const job_finding *findings, size_t count, job_access access)
{
    for (size_t i = 0; i < count && !access.is_write; i++) {
        const job_access *triple = findings[i].triple;
        if (triple[0].code == access.code && triple[2].code == access.code && !triple[0].is_write &&
            !triple[2].is_write) {
            return true;
        }
    }
    return false;
}

/* Such a macro reads its condition at several places, and only the source shows that they are one.
 */
static bool is_awaited_condition(const image *built, job_access access)
{
    g_autoptr(GArray) places = locations_new();
    image_locate(built, access.code, places);
    const location *place = places->len ? &g_array_index(places, location, 0) : NULL;
    g_autofree char *source = place ? text_source_line(place->file, place->line) : NULL;
    return !access.is_write && source &&
           g_regex_match_simple("\\b(PAWL_(AWAIT|BLOCK)_UNTIL|pawl_waker_wait) *\\(", source,
                                G_REGEX_RAW, 0);
}

static bool initialises(const image *built, const job_access triple[3])
{
    g_autofree char *writer = story_function_name(built, triple[0].code);
    g_autofree char *user = story_function_name(built, triple[2].code);
    return triple[0].clears || (triple[0].is_first && g_strcmp0(writer, user) != 0);
}

static unsigned rank_of(const image *built, const job_finding *findings, size_t count, size_t index)
{
    const job_access *triple = findings[index].triple;
    if (!findings[index].triple_step) {
        return FAILURE;
    }
    if (polls(findings, count, triple[2]) || is_awaited_condition(built, triple[2]) ||
        (!triple[2].is_write && is_awaited_condition(built, triple[0]))) {
        return POLLED_FLAG;
    }
    if (triple[0].is_write) {
        return initialises(built, triple) ? INITIALISATION
               : triple[2].is_write       ? TORN_WRITE
                                          : LOST_WRITE;
    }
    return !triple[2].is_write                 ? CHANGED_READ
           : polls(findings, count, triple[0]) ? CLEARED_FLAG
                                               : LOST_UPDATE;
}

/* By rank, and then by their places in the code. */
static int in_telling_order(const void *first, const void *second)
{
    const ranked_finding *one = first;
    const ranked_finding *other = second;
    if (one->rank != other->rank) {
        return one->rank < other->rank ? -1 : 1;
    }
    for (size_t i = 0; i < 3; i++) {
        if (one->found.triple[i].code != other->found.triple[i].code) {
            return one->found.triple[i].code < other->found.triple[i].code ? -1 : 1;
        }
    }
    return memcmp(one->found.triple, other->found.triple, sizeof one->found.triple);
}

ranked_finding *triples_rank(const image *built, const job_finding *findings, size_t count)
{
    ranked_finding *all = g_new(ranked_finding, count + 1);
    for (size_t i = 0; i < count; i++) {
        const unsigned rank = rank_of(built, findings, count, i);
        all[i] = (ranked_finding){findings[i], rank,
                                  rank == POLLED_FLAG      ? "a polled flag"
                                  : rank == INITIALISATION ? "an initialising write"
                                                           : NULL};
    }
    qsort(all, count, sizeof *all, in_telling_order);
    return all;
}
