/* Pin 25 follows pin 16, and pin 15 toggles each second. */
#include <pawl/pawl.h>

PAWL_TASK(follow, {
    pawl_input button;
    pawl_output led;
})
{
    for (;;) {
        pawl_gpio_write(self->led, pawl_gpio_read(self->button));
        PAWL_AWAIT(pawl_gpio_wait_edge(self->button, PAWL_ANY_EDGE));
    }
}
PAWL_END

PAWL_TASK(heartbeat, { pawl_output led; })
{
    for (;;) {
        PAWL_AWAIT(pawl_sleep(pawl_seconds(1)));
        pawl_gpio_toggle(self->led);
    }
}
PAWL_END

int main(void)
{
    pawl_spawn(follow, 1, .button = pawl_gpio_input(16, PAWL_PULL_UP),
               .led = pawl_gpio_output(25, true));
    pawl_spawn(heartbeat, 1, .led = pawl_gpio_output(15, false));
    pawl_run();
}
