#include <pawl/driver/wait.h>
#include <pawl/semaphore.h>

/* A waiter's `amount` is the permits that it wants. */

static bool admits(const pawl_turnstile *turnstile, const pawl_waiter *waiter)
{
    return ((const pawl_semaphore *)turnstile)->permits >= waiter->amount;
}

static void grant(pawl_turnstile *turnstile, pawl_waiter *waiter)
{
    ((pawl_semaphore *)turnstile)->permits -= waiter->amount;
}

static const pawl_turnstile_rules rules = {.admits = admits, .grant = grant};

static uint32_t limit_of(const pawl_semaphore *semaphore)
{
    return semaphore->limit ? semaphore->limit : UINT32_MAX;
}

PAWL_HOT pawl_status pawl_semaphore_acquire_start(pawl_waiter *waiter, pawl_semaphore *semaphore,
                                                  uint32_t count, const pawl_site *site)
{
    PAWL_REQUIRE_AT(count <= limit_of(semaphore),
                    "a task waits for more permits than the semaphore's limit", site, NULL);
    pawl_wait_begin(waiter);
    waiter->amount = pawl_amount(count);
    return pawl_turnstile_enter(&semaphore->turnstile, &rules, waiter);
}

bool pawl_semaphore_try_acquire(pawl_semaphore *semaphore, uint32_t count)
{
    const uint32_t state = pawl_critical_enter();
    const bool acquired =
        !pawl_turnstile_head(&semaphore->turnstile) && semaphore->permits >= count;
    if (acquired) {
        semaphore->permits -= count;
    }
    pawl_critical_exit(state);
    return acquired;
}

void pawl_semaphore_give(pawl_semaphore *semaphore, uint32_t count, const pawl_site *site)
{
    const uint32_t state = pawl_critical_enter();
    PAWL_REQUIRE_AT((uint64_t)semaphore->permits + count <= limit_of(semaphore),
                    "a release takes a semaphore past its limit", site, NULL);
    semaphore->permits += count;
    pawl_turnstile_advance(&semaphore->turnstile, &rules, state);
    pawl_critical_exit(state);
}
