/* A stairwell lamp: a press of the button lights it for 30 s. */
#include <pawl/pawl.h>

#include <stdio.h>

enum { BUTTON_PIN = 16, LAMP_PIN = 25 };

/* What must last across an await goes in the braces, and is reached through `self`. */
PAWL_TASK(stairwell, {
    pawl_input button;
    pawl_output lamp;
})
{
    for (;;) {
        PAWL_AWAIT(pawl_gpio_wait_edge(self->button, PAWL_FALLING));
        pawl_gpio_write(self->lamp, true);
        puts("on");
        PAWL_AWAIT(pawl_sleep(pawl_seconds(30)));
        pawl_gpio_write(self->lamp, false);
        puts("off");
    }
}
PAWL_END

int main(void)
{
    pawl_spawn(stairwell, 1, .button = pawl_gpio_input(BUTTON_PIN, PAWL_PULL_UP),
               .lamp = pawl_gpio_output(LAMP_PIN, false));
    pawl_run();
}
