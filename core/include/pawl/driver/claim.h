/* Single ownership of a peripheral, for drivers and ports. */
#pragma once

#include <pawl/check.h>

PAWL_BEGIN_DECLS

/* Zero is unclaimed. */
typedef struct {
    bool taken;
#if PAWL_CHECKED
    const pawl_site *site;
#endif
} pawl_claim;

/* Takes the claim, or fails the firmware with `message` and both sites. */
void pawl_claim_take(pawl_claim *claim, const char *message, const pawl_site *site);

/* Takes a pin for a peripheral, likewise. */
void pawl_claim_pin(unsigned pin, const pawl_site *site);

PAWL_END_DECLS
