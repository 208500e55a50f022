/* Random sets, takes and waits do to a signal what they do to a model of one. */
#include "model.h"

enum { OPERATIONS = 1000 };

static PAWL_SIGNAL(uint32_t) subject;
static uint32_t receipts;

static struct {
    model_queue waiters;
    uint32_t value; /* Zero while it is empty. */
    uint32_t receipts;
} model;

PAWL_TASK_POOL(waiter, MODEL_SIZE, { uint32_t ticket, value; })
{
    PAWL_AWAIT(pawl_signal_wait(&subject, &self->value));
    receipts += model_receipt(self->ticket, self->value);
}
PAWL_END

static void set(uint32_t value)
{
    pawl_signal_set(&subject, value);
    if (model.waiters.count) {
        model.receipts += model_receipt(model_pop(&model.waiters), value);
    } else {
        model.value = value;
    }
}

static void take(void)
{
    uint32_t value = 0;
    PAWL_ASSERT(pawl_signal_try_take(&subject, &value) == (model.value != 0));
    PAWL_ASSERT(value == model.value);
    model.value = 0;
}

static void start_waiter(uint32_t ticket)
{
    const unsigned priority = 1 + pawl_test_choose(3);
    PAWL_ASSERT(pawl_try_spawn(waiter, priority, .ticket = ticket) ==
                (model.waiters.count < MODEL_SIZE));
    if (model.value) {
        model.receipts += model_receipt(ticket, model.value);
        model.value = 0;
    } else if (model.waiters.count < MODEL_SIZE) {
        model_push(&model.waiters, priority, ticket);
    }
}

/* The least urgent task, so all others have settled when it comes back from a yield. */
PAWL_TASK(driver, { uint32_t turn; })
{
    for (self->turn = 1; self->turn <= OPERATIONS || model.waiters.count; self->turn++) {
        switch (self->turn <= OPERATIONS ? pawl_test_choose(5) : 0) {
        case 0:
        case 1:
            set(self->turn);
            break;
        case 2:
            take();
            break;
        default:
            start_waiter(self->turn);
        }
        PAWL_AWAIT(pawl_yield());
        PAWL_ASSERT(receipts == model.receipts);
    }
}
PAWL_END

int main(void)
{
    pawl_spawn(driver, 0);
    pawl_run();
    PAWL_ASSERT(receipts != 0);
}
