/* A set offers the flags to each waiter in turn, in a round of the waker. Whoever preempts a round
   must not take flags ahead of the waiters that it has yet to reach, nor offer those waiters new
   flags ahead of the ones that it has passed. */
#include <pawl/flags.h>

/* A waiter's `destination` is its result, and its `amount` its rule. */

PAWL_ALWAYS_INLINE uint32_t take(pawl_flags *flags, pawl_flags_rule rule, uint32_t mask)
{
    uint32_t taken = flags->raised & mask;
    if (!taken) {
        return 0;
    }
    if (PAWL_UNLIKELY(rule != PAWL_FLAGS_ANY)) {
        const uint32_t lowest = taken & -taken;
        const uint32_t all = taken == mask ? mask : 0;
        taken = rule == PAWL_FLAGS_ONE ? lowest : all;
    }
    flags->raised &= ~taken;
    return taken;
}

/* Forced only where it must be: at -Og, gcc refuses that for a call through a pointer. */
#ifdef __OPTIMIZE_SIZE__
__attribute__((always_inline))
#endif
static inline bool
serve(pawl_waker *waiters, pawl_waiter *waiter)
{
    pawl_flags_result *result = waiter->destination;
    result->taken = take((pawl_flags *)waiters, (pawl_flags_rule)waiter->amount, result->mask);
    return result->taken != 0;
}

PAWL_HOT void pawl_flags_set(pawl_flags *flags, uint32_t mask)
{
    const uint32_t state = pawl_critical_enter();
    pawl_waker_catch_up(&flags->waiters, serve, state);
    flags->raised |= mask;
    pawl_waker_run_round(&flags->waiters, serve, state);
    pawl_critical_exit(state);
}

uint32_t pawl_flags_take(pawl_flags *flags, pawl_flags_rule rule, uint32_t mask)
{
    const uint32_t state = pawl_critical_enter();
    pawl_waker_catch_up(&flags->waiters, serve, state);
    const uint32_t taken = take(flags, rule, mask);
    pawl_critical_exit(state);
    return taken;
}

PAWL_HOT pawl_status pawl_flags_wait_start(pawl_waiter *waiter, pawl_flags *flags,
                                           pawl_flags_rule rule, uint32_t mask,
                                           pawl_flags_result *result, const pawl_site *site)
{
    PAWL_REQUIRE_AT(mask, "a task waits for an empty mask of flags", site, NULL);
    pawl_require_lasting(result);
    *result = (pawl_flags_result){.mask = mask};
    pawl_wait_begin(waiter);
    waiter->destination = result;
    waiter->amount = rule;
    /* A wait may not unmask, so it joins a round that it cannot finish. */
    pawl_queue *not_yet_reached = pawl_waker_closed_queue(&flags->waiters);
    if (!pawl_would_lead(not_yet_reached, waiter)) {
        return pawl_park(not_yet_reached, waiter);
    }
    result->taken = take(flags, rule, mask);
    return result->taken ? PAWL_DONE : pawl_waker_park(&flags->waiters, waiter);
}
