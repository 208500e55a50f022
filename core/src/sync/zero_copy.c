/* A slot goes round: free, lent, sent, lent, free. While lent it is a guard of its borrower. */
#include "handoff.h"

#include <pawl/zero_copy.h>

static pawl_zero_copy_loan *loan_at(pawl_zero_copy *channel, size_t index)
{
    return (pawl_zero_copy_loan *)((char *)channel + sizeof *channel) + index;
}

static const pawl_site *site_of(const pawl_zero_copy_loan *loan PAWL_UNUSED)
{
#if PAWL_CHECKED
    return loan->site;
#else
    return NULL;
#endif
}

static void release(pawl_guard *guard, bool cancelled);

static void moved(pawl_guard *guard, pawl_task *holder)
{
    ((pawl_zero_copy_loan *)guard)->borrower = holder;
}

static const pawl_guard_kind kind = {.release = release, .moved = moved};

static void lend(pawl_zero_copy_loan *loan, pawl_task *borrower, const pawl_site *site PAWL_UNUSED)
{
    loan->is_lent = true;
    loan->borrower = borrower;
    if (borrower) {
        pawl_guard_add(borrower, &loan->guard, &kind);
    }
#if PAWL_CHECKED
    loan->site = site;
#endif
}

static void lend_to_waiter(pawl_zero_copy_loan *loan, pawl_waiter *waiter)
{
    lend(loan, (pawl_task *)waiter, pawl_await_of(waiter));
    pawl_copy_element(waiter->destination, &loan->slot, sizeof loan->slot);
}

static void pass_on(pawl_zero_copy_loan *loan, pawl_zero_copy_side side)
{
    pawl_zero_copy_lane *lane = &loan->channel->lanes[side];
    pawl_waiter *waiter = pawl_queue_pop(&lane->waiters);
    if (waiter) {
        lend_to_waiter(loan, waiter);
        pawl_wake(waiter);
        return;
    }
    loan->is_lent = false;
    loan->next = NULL;
    *(lane->first ? &lane->last->next : &lane->first) = loan;
    lane->last = loan;
}

static void release(pawl_guard *guard, bool cancelled)
{
    pawl_zero_copy_loan *loan = (pawl_zero_copy_loan *)guard;
    PAWL_REQUIRE_AT(cancelled, "a task ends while it has a slot on loan", site_of(loan), NULL);
    pass_on(loan, PAWL_SLOTS_FREE);
}

/* Null if that side has no slot. */
static pawl_zero_copy_loan *take(pawl_zero_copy *channel, const pawl_channel_layout *layout,
                                 pawl_zero_copy_side side)
{
    pawl_zero_copy_loan *loan = channel->lanes[side].first;
    if (loan) {
        channel->lanes[side].first = loan->next;
    } else if (side == PAWL_SLOTS_FREE && channel->used < layout->capacity) {
        loan = loan_at(channel, channel->used);
        loan->channel = channel;
        loan->slot = pawl_slot_at(channel, layout, channel->used++);
    }
    return loan;
}

pawl_status pawl_zero_copy_borrow_start(pawl_waiter *waiter, pawl_zero_copy *channel,
                                        const pawl_channel_layout *layout, pawl_zero_copy_side side,
                                        void *destination)
{
    pawl_require_lasting(destination);
    pawl_wait_begin(waiter);
    waiter->destination = destination;
    pawl_zero_copy_loan *loan = take(channel, layout, side);
    if (!loan) {
        return pawl_park(&channel->lanes[side].waiters, waiter);
    }
    lend_to_waiter(loan, waiter);
    return PAWL_DONE;
}

void *pawl_zero_copy_borrow(pawl_zero_copy *channel, const pawl_channel_layout *layout,
                            pawl_zero_copy_side side, pawl_task *task, const pawl_site *site)
{
    const uint32_t state = pawl_critical_enter();
    pawl_zero_copy_loan *loan = take(channel, layout, side);
    if (loan) {
        lend(loan, task, site);
    }
    pawl_critical_exit(state);
    return loan ? loan->slot : NULL;
}

void pawl_zero_copy_give_back(pawl_zero_copy *channel, const pawl_channel_layout *layout,
                              pawl_zero_copy_side side, const void *slot, const pawl_site *site)
{
    const size_t index =
        ((uintptr_t)slot - (uintptr_t)pawl_slot_at(channel, layout, 0)) / layout->element_size;
    PAWL_REQUIRE_AT(index < layout->capacity, "this is no slot of this channel", site, NULL);
    pawl_zero_copy_loan *loan = loan_at(channel, index);

    const uint32_t state = pawl_critical_enter();
    PAWL_REQUIRE_AT(loan->is_lent, "a slot is given back that is not on loan", site, NULL);
    PAWL_REQUIRE_AT(!loan->borrower || pawl_caller_is(loan->borrower),
                    "a slot is given back by other than its borrower", site, site_of(loan));
    if (loan->borrower) {
        pawl_guard_remove(loan->borrower, &loan->guard);
    }
    pass_on(loan, side);
    pawl_critical_exit(state);
}
