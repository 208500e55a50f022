#include <pawl/driver/claim.h>
#include <pawl/port/port.h>

void pawl_claim_take(pawl_claim *claim, const char *message, const pawl_site *site)
{
    const uint32_t state = pawl_critical_enter();
    const pawl_site *earlier = NULL;
#if PAWL_CHECKED
    earlier = claim->site;
    claim->site = site;
#endif
    if (claim->taken) {
        pawl_fail(PAWL_FAULT_MISUSE, message, site, earlier);
    }
    claim->taken = true;
    pawl_critical_exit(state);
}
