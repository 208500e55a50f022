/* A stop button is answered at once, by a task that preempts a long computation. */
#include <pawl/pawl.h>

enum { STOP_PIN = 16, MOTOR_PIN = 15, EXECUTOR_LINE = 0 };

PAWL_INTERRUPT_EXECUTOR(urgent);

PAWL_TASK(guard, {
    pawl_input stop;
    pawl_output motor;
})
{
    for (;;) {
        PAWL_AWAIT(pawl_gpio_wait_level(self->stop, false));
        pawl_gpio_write(self->motor, false);
        PAWL_AWAIT(pawl_gpio_wait_level(self->stop, true));
        pawl_gpio_write(self->motor, true);
    }
}
PAWL_END

PAWL_TASK(planner, {})
{
    for (;;) {
        pawl_work(pawl_ms(80));
        PAWL_AWAIT(pawl_sleep(pawl_ms(20)));
    }
}
PAWL_END

int main(void)
{
    pawl_executor_start(urgent, EXECUTOR_LINE, 3);
    pawl_spawn_on(urgent, guard, 1, .stop = pawl_gpio_input(STOP_PIN, PAWL_PULL_UP),
                  .motor = pawl_gpio_output(MOTOR_PIN, true));
    pawl_spawn(planner, 1);
    pawl_run();
}
