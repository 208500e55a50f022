/* <pawl/gpio.h> on the SDK. It shares the pins' interrupt with the SDK's callback and drivers. */
#include <pawl/port/port.h>

#include <hardware/gpio.h>
#include <hardware/irq.h>
#include <hardware/timer.h>

enum { EDGE_SHIFT = 2, PULL_SETTLES_US = 5 };

_Static_assert(PAWL_FALLING << EDGE_SHIFT == GPIO_IRQ_EDGE_FALL &&
                   PAWL_RISING << EDGE_SHIFT == GPIO_IRQ_EDGE_RISE,
               "Pawl's edges are the SDK's, shifted");

static uint8_t reported_edges[PAWL_PIN_COUNT];

void pawl_port_gpio_input(unsigned pin, pawl_pull pull)
{
    gpio_init(pin);
    gpio_set_pulls(pin, pull == PAWL_PULL_UP, pull == PAWL_PULL_DOWN);
    busy_wait_us_32(PULL_SETTLES_US);
}

/* gpio_init would drive it low first. */
void pawl_port_gpio_output(unsigned pin, bool level)
{
    gpio_put(pin, level);
    gpio_set_dir(pin, GPIO_OUT);
    gpio_set_function(pin, GPIO_FUNC_SIO);
}

bool pawl_port_gpio_read(unsigned pin)
{
    return gpio_get(pin);
}

void pawl_port_gpio_write(unsigned pin, bool level)
{
    gpio_put(pin, level);
}

void pawl_port_gpio_toggle(unsigned pin)
{
    gpio_xor_mask(1U << pin);
}

/* gpio_init has left its output low. */
void pawl_port_gpio_hold_low(unsigned pin, bool holds)
{
    gpio_set_dir(pin, holds);
}

static void report_edges(void)
{
    for (unsigned pin = 0; pin < PAWL_PIN_COUNT; pin++) {

        const unsigned edges = gpio_get_irq_event_mask(pin) >> EDGE_SHIFT & reported_edges[pin];
        if (edges) {
            gpio_acknowledge_irq(pin, edges << EDGE_SHIFT);
            pawl_gpio_edges_seen(pin, edges);
        }
    }
}

/* Keeps the SDK's callback from clearing the pin's edges. The SDK has few slots for shared
   handlers, so all pins take one. */
static void adopt(unsigned pin)
{
    static uint32_t adopted;
    if (adopted >> pin & 1) {
        return;
    }
    if (adopted) {
        gpio_remove_raw_irq_handler_masked(adopted, report_edges);
    }
    adopted |= 1U << pin;
    gpio_add_raw_irq_handler_masked(adopted, report_edges);
    pawl_nvic_set_priority(IO_IRQ_BANK0, PAWL_IRQ_PRIORITY_MAX);
    irq_set_enabled(IO_IRQ_BANK0, true);
}

void pawl_port_gpio_listen(unsigned pin, unsigned edges)
{
    if (edges) {
        adopt(pin);
    }
    /* Either call also clears what is latched of the edges that it is given. */
    const unsigned before = reported_edges[pin];
    reported_edges[pin] = (uint8_t)edges;
    gpio_set_irq_enabled(pin, (before & ~edges) << EDGE_SHIFT, false);
    gpio_set_irq_enabled(pin, (edges & ~before) << EDGE_SHIFT, true);
}
