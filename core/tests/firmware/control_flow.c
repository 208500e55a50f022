/* An await may stand wherever a statement may. */
#include "support.h"

PAWL_TASK(in_switch, { unsigned turn; })
{
    for (; self->turn < 4; self->turn++) {
        switch (self->turn) {
        case 0:
            PAWL_AWAIT(pawl_yield());
            note('a');
            break;
        case 1:
            PAWL_AWAIT(pawl_yield());
            note('b');
            __attribute__((fallthrough));
        case 2:
            PAWL_AWAIT(pawl_yield());
            note('c');
            continue;
        default:
            PAWL_AWAIT(pawl_yield());
            note('d');
        }
        note('.');
    }
}
PAWL_END

PAWL_TASK(in_loops, { int row, column; })
{
    do {
        for (self->column = 0;; self->column++) {
            PAWL_AWAIT(pawl_yield());
            if (self->column > self->row) {
                break;
            }
            note('0' + self->column);
        }
        note('|');
    } while (++self->row < 3);
}
PAWL_END

#define YIELD_TWICE()                                                                              \
    PAWL_AWAIT(pawl_yield());                                                                      \
    note('1');                                                                                     \
    PAWL_AWAIT(pawl_yield());                                                                      \
    note('2')

PAWL_TASK(on_one_line, { bool again; })
{
top:
    YIELD_TWICE();
    self->again = !self->again;
    if (self->again) {
        goto top;
    }
}
PAWL_END

static unsigned evaluated;

PAWL_TASK(with_side_effect, {})
{
    PAWL_AWAIT(pawl_sleep(pawl_ms(++evaluated)));
}
PAWL_END

int main(void)
{
    pawl_spawn(in_switch, 1);
    pawl_run();
    PAWL_ASSERT(noted("a.bccd."));

    pawl_spawn(in_loops, 1);
    pawl_run();
    PAWL_ASSERT(noted("0|01|012|"));

    pawl_spawn(on_one_line, 1);
    pawl_run();
    PAWL_ASSERT(noted("1212"));

    pawl_spawn(with_side_effect, 1);
    pawl_run();
    PAWL_ASSERT(evaluated == 1);
}
