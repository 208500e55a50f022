/* A channel that lends out its slots, so that large elements are written and read where they lie.

       static PAWL_ZERO_COPY(frame, 2) frames;

       PAWL_AWAIT(pawl_zero_copy_reserve(&frames, &self->frame));
       capture(self->frame);
       pawl_zero_copy_send(&frames, self->frame);

       PAWL_AWAIT(pawl_zero_copy_receive(&frames, &self->frame));
       show(self->frame);
       pawl_zero_copy_release(&frames, self->frame);

   Zero is an empty channel, which owns its slots. Any number may be on loan at once, across awaits.
   They are received in the order in which they were sent, and waiters are served by priority, then
   by arrival. Handlers may call all but the awaitables.

   A cancelled wait has borrowed nothing. A cancelled borrower's slots are released: what it was
   writing is never sent, and what it was reading counts as received. It is misuse to end a task
   with a slot on loan, or to give back another task's. */
#pragma once

#include <pawl/channel.h>
#include <pawl/driver/guard.h>

PAWL_BEGIN_DECLS

#define PAWL_ZERO_COPY(type, capacity)                                                             \
    struct {                                                                                       \
        PAWL_STATIC_ASSERT((capacity) >= 1 && (capacity) <= UINT16_MAX,                            \
                           "a zero-copy channel holds from 1 to 65535 elements");                  \
        pawl_zero_copy channel;                                                                    \
        pawl_zero_copy_loan loans[capacity];                                                       \
        __typeof__(type) slots[capacity];                                                          \
    }

/* Awaitable: borrows a free slot, and points `*slot` at it. It holds whatever it held last. */
#define pawl_zero_copy_reserve(channel_, slot) PAWL_BORROW(channel_, PAWL_SLOTS_FREE, slot)

/* Awaitable: likewise borrows the slot that was sent first. */
#define pawl_zero_copy_receive(channel_, slot) PAWL_BORROW(channel_, PAWL_SLOTS_SENT, slot)

/* These return the slot, or NULL if there is none. In a body the task is the borrower. Anywhere
   else nobody is, and the slot may be given back from any context, at any later time. */
#define pawl_zero_copy_try_reserve(channel_) PAWL_TRY_BORROW(channel_, PAWL_SLOTS_FREE)
#define pawl_zero_copy_try_receive(channel_) PAWL_TRY_BORROW(channel_, PAWL_SLOTS_SENT)

/* Gives back a borrowed slot, for a receiver. */
#define pawl_zero_copy_send(channel_, slot) PAWL_GIVE_BACK(channel_, PAWL_SLOTS_SENT, slot)

/* Gives back a borrowed slot as free: after reading it, or instead of sending it. */
#define pawl_zero_copy_release(channel_, slot) PAWL_GIVE_BACK(channel_, PAWL_SLOTS_FREE, slot)

/* ---- The untyped channel behind the macros ---- */

typedef enum { PAWL_SLOTS_FREE, PAWL_SLOTS_SENT } pawl_zero_copy_side;

typedef struct pawl_zero_copy_loan pawl_zero_copy_loan;

/* It has slots or waiters, never both. */
typedef struct {
    pawl_zero_copy_loan *first;
    pawl_zero_copy_loan *last;
    pawl_queue waiters;
} pawl_zero_copy_lane;

typedef struct {
    pawl_zero_copy_lane lanes[2];
    uint16_t used; /* The slots from here on have never been lent, and are free without a lane. */
} pawl_zero_copy;

struct pawl_zero_copy_loan {
    pawl_guard guard;
    pawl_zero_copy *channel;
    void *slot;
    union {
        pawl_task *borrower;       /* While it is lent. Null for nobody. */
        pawl_zero_copy_loan *next; /* While it is in a lane. */
    };
    bool is_lent;
#if PAWL_CHECKED
    const pawl_site *site; /* Where it was borrowed. */
#endif
};

#define PAWL_BORROW(channel_, side, slot)                                                          \
    (PAWL_STATIC_CHECK(PAWL_SAME_TYPE(__typeof__(*(slot)), __typeof__(&(channel_)->slots[0])),     \
                       "the slot's pointer does not have the element type"),                       \
     pawl_zero_copy_borrow_start(PAWL_WAITER, PAWL_CHANNEL_PARTS_OF(pawl_zero_copy, channel_),     \
                                 side, slot))

#define PAWL_TRY_BORROW(channel_, side)                                                            \
    ((__typeof__(&(channel_)->slots[0]))pawl_zero_copy_borrow(                                     \
        PAWL_CHANNEL_PARTS_OF(pawl_zero_copy, channel_), side, PAWL_SELF_IF_ANY,                   \
        PAWL_CALLER(#channel_)))

#define PAWL_GIVE_BACK(channel_, side, slot)                                                       \
    pawl_zero_copy_give_back(PAWL_CHANNEL_PARTS_OF(pawl_zero_copy, channel_), side,                \
                             PAWL_ELEMENT_SOURCE((channel_)->slots[0], slot),                      \
                             PAWL_CALLER(#channel_))

pawl_status pawl_zero_copy_borrow_start(pawl_waiter *waiter, pawl_zero_copy *channel,
                                        const pawl_channel_layout *layout, pawl_zero_copy_side side,
                                        void *destination);
void *pawl_zero_copy_borrow(pawl_zero_copy *channel, const pawl_channel_layout *layout,
                            pawl_zero_copy_side side, pawl_task *task, const pawl_site *site);
void pawl_zero_copy_give_back(pawl_zero_copy *channel, const pawl_channel_layout *layout,
                              pawl_zero_copy_side side, const void *slot, const pawl_site *site);

PAWL_END_DECLS
