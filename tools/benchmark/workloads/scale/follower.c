/* Pin 25 follows pin 16, and pin 15 toggles each second. */
#include <pawl/pawl.h>

PAWL_TASK(follow, {
    pawl_input button;
    pawl_output led;
    bool level;
})
{
    for (;;) {
        self->level = pawl_gpio_read(self->button);
        pawl_gpio_write(self->led, self->level);
        PAWL_AWAIT(pawl_gpio_wait_level(self->button, !self->level));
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
