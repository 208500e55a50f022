/* Random sends and receives, waiting or not, do to a channel what they do to a model of one. */
#include "model.h"

enum { OPERATIONS = 1000, CAPACITY = 3 };

static PAWL_CHANNEL(uint32_t, CAPACITY) subject;
static uint32_t receipts;

static struct {
    model_queue values, senders, receivers;
    uint32_t receipts;
} model;

PAWL_TASK_POOL(sender, MODEL_SIZE, { uint32_t value; })
{
    PAWL_AWAIT(pawl_channel_send(&subject, self->value));
    receipts += model_receipt(0, self->value);
}
PAWL_END

PAWL_TASK_POOL(receiver, MODEL_SIZE, { uint32_t ticket, value; })
{
    PAWL_AWAIT(pawl_channel_receive(&subject, &self->value));
    receipts += model_receipt(self->ticket, self->value);
}
PAWL_END

/* Moves values from senders and to receivers until neither can go on. */
static void settle_model(void)
{
    for (;;) {
        if (model.senders.count && model.values.count < CAPACITY) {
            const uint32_t value = model_pop(&model.senders);
            model_push(&model.values, 0, value);
            model.receipts += model_receipt(0, value);
        } else if (model.receivers.count && model.values.count) {
            model.receipts += model_receipt(model_pop(&model.receivers), model_pop(&model.values));
        } else {
            return;
        }
    }
}

static void try_send(uint32_t value)
{
    const bool has_room = model.values.count < CAPACITY;
    PAWL_ASSERT(pawl_channel_try_send(&subject, value) == has_room);
    if (has_room) {
        model_push(&model.values, 0, value);
    }
}

static void try_receive(void)
{
    uint32_t value = 0;
    PAWL_ASSERT(pawl_channel_try_receive(&subject, &value) == (model.values.count > 0));
    PAWL_ASSERT(value == (model.values.count ? model_pop(&model.values) : 0));
}

static void act_at_random(uint32_t turn)
{
    const unsigned priority = 1 + pawl_test_choose(3);
    const unsigned choice = pawl_test_choose(4);
    if (choice == 0 && pawl_try_spawn(sender, priority, .value = turn)) {
        model_push(&model.senders, priority, turn);
    } else if (choice == 1 && pawl_try_spawn(receiver, priority, .ticket = turn)) {
        model_push(&model.receivers, priority, turn);
    } else if (choice == 2) {
        try_send(turn);
    } else {
        try_receive();
    }
}

/* The least urgent task, so all others have settled when it comes back from a yield. */
PAWL_TASK(driver, { uint32_t turn; })
{
    while (++self->turn <= OPERATIONS || model.senders.count || model.receivers.count) {
        act_at_random(self->turn);
        settle_model();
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
