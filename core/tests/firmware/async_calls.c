/* Async functions nest, take arguments, give results, and serve several tasks at once. */
#include "support.h"

PAWL_ASYNC(twice, {
    unsigned value;
    unsigned result;
})
{
    if (self->value == 0) {
        return; /* Without ever suspending. */
    }
    PAWL_AWAIT(pawl_sleep(pawl_ms(self->value)));
    self->result = 2 * self->value;
}
PAWL_END

PAWL_ASYNC_DECLARE(sum_of_doubles, {
    unsigned count;
    unsigned result;
    twice_frame inner;
});

PAWL_ASYNC_DEFINE(sum_of_doubles)
{
    while (self->count--) {
        PAWL_AWAIT(pawl_call(twice, &self->inner, .value = self->count));
        self->result += self->inner.fields.result;
    }
}
PAWL_END

PAWL_TASK_POOL(caller, 2, {
    unsigned count;
    sum_of_doubles_frame sum;
})
{
    PAWL_AWAIT(pawl_call(sum_of_doubles, &self->sum, .count = self->count));
    PAWL_ASSERT(self->sum.fields.result == self->count * (self->count - 1));
    note('0' + (int)self->count);

    /* A frame that is used again starts afresh. */
    PAWL_AWAIT(pawl_call(sum_of_doubles, &self->sum, .count = 2));
    PAWL_ASSERT(self->sum.fields.result == 2);
    note('.');
}
PAWL_END

PAWL_TASK(unsuspended, {
    unsigned calls;
    twice_frame call;
})
{
    for (; self->calls < 5000; self->calls++) {
        PAWL_AWAIT(pawl_call(twice, &self->call, .value = 0));
    }
    note('u');
}
PAWL_END

int main(void)
{
    pawl_spawn(caller, 1, .count = 5);
    pawl_spawn(caller, 1, .count = 3);
    pawl_run();
    PAWL_ASSERT(noted("3.5."));

    /* Calls that end at once neither yield nor pile up on the stack. */
    pawl_spawn(unsuspended, 1);
    pawl_spawn(caller, 1, .count = 1);
    pawl_run();
    PAWL_ASSERT(noted("u1."));
}
