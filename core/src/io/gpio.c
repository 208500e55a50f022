#include <pawl/driver/claim.h>
#include <pawl/driver/wait.h>
#include <pawl/gpio.h>

typedef struct {
    /* A queue for each set of edges, so that an edge never searches among waiters. */
    pawl_queue waiters[PAWL_ANY_EDGE];
    pawl_claim claim;
    bool is_gpio; /* And no peripheral's. */
    bool is_output;
    bool is_open_drain;
    uint8_t routed_edges;
    uint8_t routed_line;
} pin_state;

static pin_state pins[PAWL_PIN_COUNT];

static pawl_queue *waiters_for(unsigned pin, unsigned edges)
{
    return &pins[pin].waiters[edges - 1];
}

static unsigned awaited_edges(unsigned pin)
{
    unsigned awaited = 0;
    for (unsigned edges = PAWL_FALLING; edges <= PAWL_ANY_EDGE; edges++) {
        awaited |= waiters_for(pin, edges)->first ? edges : 0;
    }
    return awaited;
}

static void listen(unsigned pin, unsigned also)
{
    pawl_port_gpio_listen(pin, awaited_edges(pin) | pins[pin].routed_edges | also);
}

static void require_owned(unsigned pin)
{
    PAWL_REQUIRE(pin < PAWL_PIN_COUNT && pins[pin].is_gpio,
                 "this pin is not claimed; see pawl_gpio_input and pawl_gpio_output");
}

static void require_direction(unsigned pin, bool is_output)
{
    require_owned(pin);
    PAWL_REQUIRE(pins[pin].is_output == is_output, "this pin is claimed for the other direction");
}

static void require_edges(pawl_edges edges)
{
    PAWL_REQUIRE(edges >= PAWL_FALLING && edges <= PAWL_ANY_EDGE,
                 "an edge is PAWL_FALLING, PAWL_RISING or PAWL_ANY_EDGE");
}

void pawl_claim_pin(unsigned pin, const pawl_site *site)
{
    if (pin >= PAWL_PIN_COUNT) {
        pawl_fail(PAWL_FAULT_MISUSE, "pins run from 0 to 29", site, NULL);
    }
    pawl_claim_take(&pins[pin].claim, "this pin is already claimed", site);
}

pawl_input pawl_gpio_claim_input(unsigned pin, pawl_pull pull, const pawl_site *site)
{
    pawl_claim_pin(pin, site);
    pins[pin].is_gpio = true;
    pawl_port_gpio_input(pin, pull);
    return (pawl_input){(uint8_t)pin};
}

pawl_output pawl_gpio_claim_output(unsigned pin, bool level, const pawl_site *site)
{
    pawl_claim_pin(pin, site);
    pins[pin].is_gpio = pins[pin].is_output = true;
    pawl_port_gpio_output(pin, level);
    return (pawl_output){(uint8_t)pin};
}

pawl_open_drain pawl_gpio_claim_open_drain(unsigned pin, pawl_pull pull, const pawl_site *site)
{
    const pawl_open_drain line = {pawl_gpio_claim_input(pin, pull, site)};
    pins[pin].is_open_drain = true;
    return line;
}

void pawl_gpio_hold_low(pawl_open_drain line, bool holds)
{
    require_owned(line.input.pin);
    PAWL_REQUIRE(pins[line.input.pin].is_open_drain, "this pin is not claimed as an open drain");
    pawl_port_gpio_hold_low(line.input.pin, holds);
}

void pawl_gpio_release_pin(unsigned pin)
{
    require_owned(pin);
    const uint32_t state = pawl_critical_enter();
    PAWL_REQUIRE(!awaited_edges(pin), "somebody still waits on this pin");
    pawl_port_gpio_listen(pin, 0);
    pawl_port_gpio_input(pin, PAWL_PULL_NONE);
    pins[pin] = (pin_state){0};
    pawl_critical_exit(state);
}

bool pawl_gpio_read_pin(unsigned pin)
{
    require_owned(pin);
    return pawl_port_gpio_read(pin);
}

void pawl_gpio_write(pawl_output output, bool level)
{
    require_direction(output.pin, true);
    pawl_port_gpio_write(output.pin, level);
}

void pawl_gpio_toggle(pawl_output output)
{
    require_direction(output.pin, true);
    pawl_port_gpio_toggle(output.pin);
}

void pawl_gpio_route(pawl_input input, pawl_edges edges, unsigned line)
{
    require_direction(input.pin, false);
    require_edges(edges);
    PAWL_REQUIRE_LINE(line);
    const uint32_t state = pawl_critical_enter();
    pins[input.pin].routed_edges = (uint8_t)edges;
    pins[input.pin].routed_line = (uint8_t)line;
    listen(input.pin, 0);
    pawl_critical_exit(state);
}

pawl_status pawl_gpio_wait_edge_start(pawl_waiter *waiter, pawl_input input, pawl_edges edges)
{
    require_direction(input.pin, false);
    require_edges(edges);
    pawl_wait_begin(waiter);
    listen(input.pin, edges);
    return pawl_park(waiters_for(input.pin, edges), waiter);
}

pawl_status pawl_gpio_wait_level_start(pawl_waiter *waiter, pawl_input input, bool level)
{
    require_direction(input.pin, false);
    const unsigned edge = level ? PAWL_RISING : PAWL_FALLING;
    pawl_wait_begin(waiter);
    /* Listen first and read afterwards, or a change between the two would be lost. */
    listen(input.pin, edge);
    if (pawl_port_gpio_read(input.pin) == level) {
        listen(input.pin, 0);
        return PAWL_DONE;
    }
    return pawl_park(waiters_for(input.pin, edge), waiter);
}

/* It masks for one waiter at a time. */
void pawl_gpio_edges_seen(unsigned pin, unsigned edges)
{
    if (edges & pins[pin].routed_edges) {
        pawl_irq_pend(pins[pin].routed_line);
    }
    pawl_port_mask();
    for (unsigned awaited = PAWL_FALLING; awaited <= PAWL_ANY_EDGE; awaited++) {
        pawl_queue *queue = waiters_for(pin, awaited);
        while ((awaited & edges) && queue->first) {
            pawl_wake(pawl_queue_pop(queue));
            pawl_admit_interrupts();
        }
    }
    listen(pin, 0);
    pawl_port_unmask();
}
