/* Beside SIZE bytes of state, main busy-waits on pin 16, logs it, and copies it to pin 25. */
#include <pawl/pawl.h>

static volatile uint8_t history[SIZE];

int main(void)
{
    const pawl_input button = pawl_gpio_input(16, PAWL_PULL_UP);
    const pawl_output led = pawl_gpio_output(25, true);
    for (unsigned i = 0; i < SIZE; i++) {
        history[i] = 1; /* Zeros would be quicker to digest. */
    }
    for (unsigned changes = 0;; changes++) {
        const bool level = changes % 2;
        while (pawl_gpio_read(button) != level) {
        }
        history[changes * 997 % SIZE]++;
        pawl_gpio_write(led, level);
    }
}
