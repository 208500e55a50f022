#include "checkpoints.h"

#include <math.h>

enum { CHECKPOINTS_MAX = 32 };

bool progress_has_passed(const progress *at, goal wanted)
{
    const uint64_t events = at->pause.paused.events;
    return at->pause.time_us > wanted.time_us || events > wanted.events ||
           (events == wanted.events && at->pause.paused.cause != PAWL_PAUSED_AT_EVENT);
}

static void clear_checkpoint(void *entry)
{
    session_free(((progress *)entry)->run);
}

GArray *checkpoints_new(void)
{
    GArray *kept = g_array_new(false, false, sizeof(progress));
    g_array_set_clear_func(kept, clear_checkpoint);
    return kept;
}

static uint64_t events_at(const GArray *kept, unsigned index)
{
    return g_array_index(kept, progress, index).pause.paused.events;
}

/* Drops the one that leaves the smallest gap for its distance, so they lie densest near the run. */
static void thin_out(GArray *kept, uint64_t events)
{
    unsigned cheapest = 0;
    double least = INFINITY;
    for (unsigned i = 0; i + 1 < kept->len; i++) {
        const uint64_t gap = events_at(kept, i + 1) - (i ? events_at(kept, i - 1) : 0);
        const double cost = (double)gap / (fabs((double)events - (double)events_at(kept, i)) + 1);
        if (cost < least) {
            least = cost;
            cheapest = i;
        }
    }
    g_array_remove_index(kept, cheapest);
}

static bool copy_progress(const progress *original, progress *copy)
{
    *copy = *original;
    copy->run = session_fork(original->run);
    return copy->run;
}

void checkpoints_offer(GArray *kept, const progress *at)
{
    const uint64_t events = at->pause.paused.events;
    if (!events || events % CHECKPOINT_EVENTS || at->pause.paused.cause != PAWL_PAUSED_AT_EVENT) {
        return;
    }
    unsigned place = 0;
    while (place < kept->len && events_at(kept, place) < events) {
        place++;
    }
    progress copy;
    if ((place == kept->len || events_at(kept, place) > events) && copy_progress(at, &copy)) {
        g_array_insert_val(kept, place, copy);
    }
    if (kept->len > CHECKPOINTS_MAX) {
        thin_out(kept, events);
    }
}

bool checkpoints_restore(const GArray *kept, goal wanted, uint64_t beyond_events, progress *copy)
{
    for (unsigned i = kept->len; i-- && events_at(kept, i) > beyond_events;) {
        const progress *each = &g_array_index(kept, progress, i);
        if (!progress_has_passed(each, wanted)) {
            return copy_progress(each, copy);
        }
    }
    return false;
}
