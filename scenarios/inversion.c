/* Priority inversion and its cure. A logger holds a bus that the control loop needs, just as a long
   job of middling priority becomes ready. With a mutex the logger inherits the control loop's
   priority, and the job waits. With -DNO_INHERITANCE the bus is guarded by a token in a channel,
   which lends nothing, and the control loop waits for the whole job. */
#include <pawl/pawl.h>

enum { ACTUATOR_PIN = 15 };

#ifdef NO_INHERITANCE
static PAWL_CHANNEL(bool, 1) bus;
#define take_bus() pawl_channel_send(&bus, true)
#define give_bus() pawl_channel_try_receive(&bus, NULL)
#else
static pawl_mutex bus;
#define take_bus() pawl_mutex_lock(&bus)
#define give_bus() pawl_mutex_unlock(&bus)
#endif

PAWL_TASK(logger, { unsigned blocks; })
{
    PAWL_AWAIT(take_bus());
    for (; self->blocks < 4; self->blocks++) {
        pawl_work(pawl_ms(2));
        PAWL_AWAIT(pawl_yield());
    }
    give_bus();
}
PAWL_END

PAWL_TASK(job, { unsigned slices; })
{
    PAWL_AWAIT(pawl_sleep(pawl_ms(3)));
    for (; self->slices < 5; self->slices++) {
        pawl_work(pawl_ms(10));
        PAWL_AWAIT(pawl_yield());
    }
}
PAWL_END

PAWL_TASK(control, { pawl_output actuator; })
{
    PAWL_AWAIT(pawl_sleep(pawl_ms(1)));
    PAWL_AWAIT(take_bus());
    pawl_gpio_write(self->actuator, true);
    give_bus();
}
PAWL_END

int main(void)
{
    pawl_spawn(logger, 1);
    pawl_spawn(job, 2);
    pawl_spawn(control, 3, .actuator = pawl_gpio_output(ACTUATOR_PIN, false));
    pawl_run();
}
