/* What <pawl/test.h> leaves to chance. The target picks the moments; all choices come from the
   seed. */
#include "player.h"

#include <pawl/test.h>

enum { SOURCES_MAX = PAWL_PORT_LINE_COUNT + 32 };

static struct {
    pawl_firing firing;
    uint64_t remaining;
} sources[SOURCES_MAX];

unsigned pawl_chance_sources;
static uint64_t random_state;

void pawl_chance_seed(uint64_t seed)
{
    random_state = seed;
}

/* Knuth's 64-bit linear congruential generator, of which only the good high half is used. */
unsigned pawl_test_choose(unsigned n)
{
    PAWL_REQUIRE(n > 0, "pawl_test_choose needs at least one choice");
    const uint32_t state = pawl_critical_enter();
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    const uint64_t high = random_state >> 32;
    pawl_critical_exit(state);
    return (unsigned)(high * n >> 32);
}

void pawl_chance_add(pawl_firing firing, unsigned times)
{
    PAWL_REQUIRE(firing.line < PAWL_PORT_LINE_COUNT, "this target has no such interrupt line");
    if (!times) {
        return;
    }
    unsigned i = 0;
    while (i < pawl_chance_sources &&
           (sources[i].firing.event != firing.event || sources[i].firing.line != firing.line)) {
        i++;
    }
    if (i == pawl_chance_sources) {
        PAWL_REQUIRE(i < SOURCES_MAX, "at most 32 kinds of hardware event may be due at a time");
        sources[pawl_chance_sources].firing = firing;
        sources[pawl_chance_sources++].remaining = 0;
    }
    sources[i].remaining += times;
}

bool pawl_chance_take(pawl_firing *firing)
{
    const unsigned first = pawl_chance_sources > 1 ? pawl_test_choose(pawl_chance_sources) : 0;
    for (unsigned tried = 0; tried < pawl_chance_sources; tried++) {
        const unsigned i = (first + tried) % pawl_chance_sources;
        *firing = sources[i].firing;
        if (firing->event || !pawl_harness_line_pending(firing->line)) {
            if (--sources[i].remaining == 0) {
                sources[i] = sources[--pawl_chance_sources];
            }
            return true;
        }
    }
    return false;
}
