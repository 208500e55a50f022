/* With no task or handler, main polls one pin and copies it to another. */
#include <pawl/pawl.h>

int main(void)
{
    const pawl_input input = pawl_gpio_input(2, PAWL_PULL_DOWN);
    const pawl_output output = pawl_gpio_output(3, false);
    for (bool level = true;; level = !level) {
        while (pawl_gpio_read(input) != level) {
        }
        pawl_gpio_write(output, level);
    }
}
