/* Random sets, waits, timeouts and aborts do to event flags what they do to a model. */
#include "crowd.h"

static pawl_flags subject;

static struct {
    uint32_t raised;
    model_queue line;
    pawl_flags_rule rules[MODEL_SIZE];
} model;

PAWL_TASK_POOL(taker, MODEL_SIZE, {
    member *who;
    pawl_flags_rule rule;
    pawl_flags_result result;
})
{
    if (self->rule == PAWL_FLAGS_ANY) {
        AWAIT_OR_GIVE_UP(self->who,
                         pawl_flags_wait_any(&subject, self->who->request, &self->result));
    } else if (self->rule == PAWL_FLAGS_ONE) {
        AWAIT_OR_GIVE_UP(self->who,
                         pawl_flags_wait_one(&subject, self->who->request, &self->result));
    } else {
        AWAIT_OR_GIVE_UP(self->who,
                         pawl_flags_wait_all(&subject, self->who->request, &self->result));
    }
    PAWL_AWAIT(stay_with(self->who, self->result.taken));
}
PAWL_END

/* Some of four flags, spread over the whole word. */
static uint32_t random_mask(void)
{
    const uint32_t bits = 1 + pawl_test_choose(15);
    return (bits & 3) | (bits & 4) << 14 | (bits & 8) << 28;
}

static uint32_t take_in_model(pawl_flags_rule rule, uint32_t mask)
{
    uint32_t taken = 0;
    for (uint32_t flag = 1; flag && !(taken && rule == PAWL_FLAGS_ONE); flag <<= 1) {
        taken |= flag & mask & model.raised;
    }
    if (rule == PAWL_FLAGS_ALL && taken != mask) {
        return 0;
    }
    model.raised -= taken;
    return taken;
}

static void settle_model(void)
{
    const model_queue line = model.line;
    for (size_t place = 0; place < line.count; place++) {
        member *who = member_at(&line, place);
        const uint32_t taken = take_in_model(model.rules[who - crowd], who->request);
        if (taken) {
            expect_served(&model.line, who, taken);
        }
    }
}

static void arrive(member *who)
{
    const pawl_flags_rule rule = model.rules[who - crowd] = (pawl_flags_rule)pawl_test_choose(3);
    who->request = random_mask();
    pawl_spawn_into(&who->handle, taker, who->priority, .who = who, .rule = rule);
    line_up(&model.line, who);
    settle_model();
}

static void leave(member *who, bool cancelled PAWL_UNUSED)
{
    step_out(&model.line, who);
}

static void meddle(void)
{
    const uint32_t mask = random_mask();
    const unsigned choice = pawl_test_choose(6);
    if (choice == 0) {
        PAWL_ASSERT(pawl_flags_try_any(&subject, mask) == take_in_model(PAWL_FLAGS_ANY, mask));
    } else if (choice == 1) {
        PAWL_ASSERT(pawl_flags_try_one(&subject, mask) == take_in_model(PAWL_FLAGS_ONE, mask));
    } else if (choice == 2) {
        PAWL_ASSERT(pawl_flags_try_all(&subject, mask) == take_in_model(PAWL_FLAGS_ALL, mask));
    } else {
        pawl_flags_set(&subject, mask);
        model.raised |= mask;
        settle_model();
    }
}

static void check(void)
{
    PAWL_ASSERT(pawl_flags_peek(&subject) == model.raised);
}

int main(void)
{
    run_crowd();
}
