/* What <pawl/test.h> leaves to chance. The target picks the moments; all choices come from the
   seed. */
#include "player.h"

#include <pawl/test.h>

typedef struct {
    void (*event)(void);
    uint64_t line : 8;
    uint64_t remaining : 56;
} injection_source;

_Static_assert(PAWL_PORT_LINE_COUNT <= 256, "a source keeps its line in a byte");

static injection_source sources[PAWL_INJECTION_SOURCES_MAX];

unsigned pawl_injection_sources;
static uint64_t random_state;

void pawl_injection_list_state(pawl_state_lister *add)
{
    add(sources, sizeof sources);
    add(&pawl_injection_sources, sizeof pawl_injection_sources);
}

void pawl_injection_seed(uint64_t seed)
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

void pawl_injection_add(pawl_firing firing, unsigned times)
{
    PAWL_REQUIRE_LINE(firing.line);
    if (!times) {
        return;
    }
    unsigned i = 0;
    while (i < pawl_injection_sources &&
           (sources[i].event != firing.event || sources[i].line != firing.line)) {
        i++;
    }
    if (i == pawl_injection_sources) {
        PAWL_REQUIRE(i < PAWL_INJECTION_SOURCES_MAX,
                     "at most 32 kinds of hardware event may be due at a time");
        sources[pawl_injection_sources++] = (injection_source){firing.event, firing.line, 0};
    }
    sources[i].remaining += times;
}

bool pawl_injection_ready(unsigned source, pawl_firing *firing)
{
    *firing = (pawl_firing){sources[source].event, sources[source].line};
    return firing->event || !pawl_harness_line_pending(firing->line);
}

/* No trace of a spent source stays, so that a search sees equal states as equal. */
void pawl_injection_spend(unsigned source)
{
    if (--sources[source].remaining == 0) {
        for (pawl_injection_sources--; source < pawl_injection_sources; source++) {
            sources[source] = sources[source + 1];
        }
        sources[source] = (injection_source){0};
    }
}

void pawl_injection_clear(void)
{
    while (pawl_injection_sources) {
        sources[--pawl_injection_sources] = (injection_source){0};
    }
}

bool pawl_injection_take(pawl_firing *firing)
{
    const unsigned first =
        pawl_injection_sources > 1 ? pawl_test_choose(pawl_injection_sources) : 0;
    for (unsigned tried = 0; tried < pawl_injection_sources; tried++) {
        const unsigned source = (first + tried) % pawl_injection_sources;
        if (pawl_injection_ready(source, firing)) {
            pawl_injection_spend(source);
            return true;
        }
    }
    return false;
}
