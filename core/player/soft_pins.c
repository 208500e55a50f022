/* Pins in software, for targets that have none. They behave as the RP2350's: an unclaimed pin reads
   low, and edges latch until the handler takes them. */
#include <pawl/harness/floating.h>
#include <pawl/harness/harness.h>
#include <pawl/harness/trace.h>

/* A bit, or a byte, for each pin. */
static struct {
    uint32_t level;
    uint32_t is_output, output_level;
    uint32_t is_driven, driven_level; /* From outside. */
    uint32_t is_left_open;            /* A pin that nothing has touched may have a chip on it. */
    uint32_t pulled_up, lacks_pull;
    uint32_t has_latched;
    uint8_t listened_edges[PAWL_PIN_COUNT], latched_edges[PAWL_PIN_COUNT];
} pins;

void pawl_soft_pins_list_state(pawl_state_lister *add)
{
    add(&pins, sizeof pins);
}

static void assign(uint32_t *bits, unsigned pin, bool value)
{
    *bits = (*bits & ~(1U << pin)) | (uint32_t)value << pin;
}

static bool get(uint32_t bits, unsigned pin)
{
    return bits >> pin & 1U;
}

static void settle(unsigned pin)
{
    if (get(pins.is_output & pins.is_driven & (pins.output_level ^ pins.driven_level), pin)) {
        pawl_fail(PAWL_FAULT_MISUSE, PAWL_SHORT_CIRCUIT, NULL, NULL);
    }
    const uint32_t floating = pins.is_left_open & pins.lacks_pull & ~pins.is_output;
    pawl_floating_inputs.exist |= floating != 0;
    const bool level = get(get(pins.is_output, pin) ? pins.output_level
                           : get(pins.is_driven, pin)
                               ? pins.driven_level
                               : pins.pulled_up | (pawl_floating_inputs.read_high ? floating : 0),
                           pin);
    if (level == get(pins.level, pin)) {
        return;
    }
    assign(&pins.level, pin, level);
    const unsigned edge = pins.listened_edges[pin] & (level ? PAWL_RISING : PAWL_FALLING);
    if (edge) {
        pins.latched_edges[pin] |= (uint8_t)edge;
        assign(&pins.has_latched, pin, true);
        pawl_harness_pend_pins();
    }
    pawl_trace_record(PAWL_EVENT_PIN, pin, level);
}

void pawl_harness_drive_pin(unsigned pin, unsigned level)
{
    assign(&pins.is_driven, pin, level != PAWL_LEVEL_FLOATING);
    assign(&pins.is_left_open, pin, level == PAWL_LEVEL_FLOATING);
    assign(&pins.driven_level, pin, level == 1);
    settle(pin);
}

void pawl_soft_pins_reset(void)
{
    pins = (__typeof__(pins)){.level = pins.level,
                              .is_driven = pins.is_driven,
                              .driven_level = pins.driven_level,
                              .is_left_open = pins.is_left_open};
    for (unsigned pin = 0; pin < PAWL_PIN_COUNT; pin++) {
        settle(pin);
    }
}

void pawl_port_gpio_input(unsigned pin, pawl_pull pull)
{
    const uint32_t state = pawl_critical_enter();
    pawl_player_pin_claimed(pin);
    assign(&pins.is_output, pin, false);
    assign(&pins.pulled_up, pin, pull == PAWL_PULL_UP);
    assign(&pins.lacks_pull, pin, pull == PAWL_PULL_NONE);
    settle(pin);
    pawl_critical_exit(state);
}

void pawl_port_gpio_write(unsigned pin, bool level)
{
    const uint32_t state = pawl_critical_enter();
    assign(&pins.is_output, pin, true);
    assign(&pins.output_level, pin, level);
    settle(pin);
    pawl_critical_exit(state);
}

void pawl_port_gpio_output(unsigned pin, bool level)
{
    pawl_player_pin_claimed(pin);
    pawl_port_gpio_write(pin, level);
}

void pawl_port_gpio_hold_low(unsigned pin, bool holds)
{
    const uint32_t state = pawl_critical_enter();
    assign(&pins.is_output, pin, holds);
    assign(&pins.output_level, pin, false);
    settle(pin);
    pawl_critical_exit(state);
}

void pawl_port_gpio_toggle(unsigned pin)
{
    const uint32_t state = pawl_critical_enter();
    pins.output_level ^= 1U << pin;
    settle(pin);
    pawl_critical_exit(state);
}

bool pawl_port_gpio_read(unsigned pin)
{
    pawl_harness_input_polled();
    return get(pins.level, pin);
}

void pawl_port_gpio_listen(unsigned pin, unsigned edges)
{
    const uint32_t state = pawl_critical_enter();
    pins.listened_edges[pin] = (uint8_t)edges;
    pins.latched_edges[pin] &= (uint8_t)edges;
    pawl_critical_exit(state);
}

unsigned pawl_soft_pins_take(unsigned *pin)
{
    const uint32_t state = pawl_critical_enter();
    unsigned edges = 0;
    while (pins.has_latched && !edges) {
        *pin = (unsigned)__builtin_ctz(pins.has_latched);
        edges = pins.latched_edges[*pin];
        pins.latched_edges[*pin] = 0;
        assign(&pins.has_latched, *pin, false);
    }
    pawl_critical_exit(state);
    return edges;
}
