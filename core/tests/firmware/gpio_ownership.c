/* Outputs read back, inputs follow their pull, and a released pin can be claimed again. */
#include "support.h"

int main(void)
{
    const pawl_output output = pawl_gpio_output(PAWL_PIN_COUNT - 1, true);
    const pawl_output other = pawl_gpio_output(2, false);
    PAWL_ASSERT(pawl_gpio_read(output) && !pawl_gpio_read(other));
    pawl_gpio_toggle(output);
    pawl_gpio_write(other, true);
    PAWL_ASSERT(!pawl_gpio_read(output) && pawl_gpio_read(other));

    pawl_gpio_release(other);
    const pawl_input pulled_down = pawl_gpio_input(2, PAWL_PULL_DOWN);
    PAWL_ASSERT(!pawl_gpio_read(pulled_down));

    pawl_gpio_release(pulled_down);
    const pawl_input pulled_up = pawl_gpio_input(2, PAWL_PULL_UP);
    PAWL_ASSERT(pawl_gpio_read(pulled_up));
}
