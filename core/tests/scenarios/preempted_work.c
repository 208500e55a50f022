/* An edge's handler preempts main's work. Each shows on a pin when it is busy. */
#include <pawl/pawl.h>

static pawl_output handler_busy;

static void work_in_handler(void)
{
    pawl_gpio_write(handler_busy, true);
    pawl_work(pawl_ms(3));
    pawl_gpio_write(handler_busy, false);
}

int main(void)
{
    handler_busy = pawl_gpio_output(4, false);
    pawl_irq_attach(0, work_in_handler, 1);
    pawl_irq_enable(0);
    pawl_gpio_route(pawl_gpio_input(2, PAWL_PULL_DOWN), PAWL_RISING, 0);

    const pawl_output main_busy = pawl_gpio_output(3, true);
    pawl_work(pawl_ms(6));
    pawl_gpio_write(main_busy, false);
}
