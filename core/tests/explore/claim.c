/* Of two contexts that claim at once, exactly one is refused. A refusal ends the firmware, so this
   builds its own copy of the source, in which refusals are counted instead. */
#include "world.h"

static volatile unsigned refusals;

#define pawl_fail(fault, message, site, earlier) ((void)(message), (void)(earlier), refusals++)
#define pawl_claim_take take_or_count
#include "../../src/io/claim.c" /* NOLINT(bugprone-suspicious-include) */
#undef pawl_fail

static pawl_claim peripheral;
static volatile bool handled;

static void handler(void)
{
    pawl_claim_take(&peripheral, "taken", NULL);
    handled = true;
}

int main(void)
{
    interrupt_at_any_moment(handler, 1);
    pawl_claim_take(&peripheral, "taken", NULL);
    pawl_critical_enter();
    PAWL_ASSERT(refusals == handled);
}
