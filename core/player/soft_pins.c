/* Pins in software, for targets that have none. They behave as the RP2350's: an unclaimed pin reads
   low, and edges latch until the handler takes them. */
#include <pawl/harness.h>
#include <pawl/trace.h>

/* A bit for each pin. */
static struct {
    uint32_t level;
    uint32_t is_output, output_level;
    uint32_t is_driven, driven_level; /* From outside. */
    uint32_t pulled_up;
    uint32_t has_latched;
} pins;

static uint8_t listened_edges[PAWL_PIN_COUNT];
static uint8_t latched_edges[PAWL_PIN_COUNT];

unsigned pawl_soft_pins_changing;

static uint32_t begin_change(void)
{
    const uint32_t state = pawl_critical_enter();
    pawl_soft_pins_changing++;
    return state;
}

static void end_change(uint32_t state)
{
    pawl_soft_pins_changing--;
    pawl_critical_exit(state);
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
    const bool level = get(get(pins.is_output, pin)   ? pins.output_level
                           : get(pins.is_driven, pin) ? pins.driven_level
                                                      : pins.pulled_up,
                           pin);
    if (level == get(pins.level, pin)) {
        return;
    }
    assign(&pins.level, pin, level);
    const unsigned edge = listened_edges[pin] & (level ? PAWL_RISING : PAWL_FALLING);
    if (edge) {
        latched_edges[pin] |= (uint8_t)edge;
        assign(&pins.has_latched, pin, true);
        pawl_harness_pend_pins();
    }
    pawl_trace_record(PAWL_EVENT_PIN, pin, level);
}

void pawl_harness_drive_pin(unsigned pin, unsigned level)
{
    assign(&pins.is_driven, pin, level != PAWL_LEVEL_FLOATING);
    assign(&pins.driven_level, pin, level == 1);
    settle(pin);
}

void pawl_port_gpio_input(unsigned pin, pawl_pull pull)
{
    const uint32_t state = begin_change();
    pawl_player_pin_claimed(pin);
    assign(&pins.is_output, pin, false);
    assign(&pins.pulled_up, pin, pull == PAWL_PULL_UP);
    settle(pin);
    end_change(state);
}

void pawl_port_gpio_write(unsigned pin, bool level)
{
    const uint32_t state = begin_change();
    assign(&pins.is_output, pin, true);
    assign(&pins.output_level, pin, level);
    settle(pin);
    end_change(state);
}

void pawl_port_gpio_output(unsigned pin, bool level)
{
    pawl_player_pin_claimed(pin);
    pawl_port_gpio_write(pin, level);
}

void pawl_port_gpio_toggle(unsigned pin)
{
    const uint32_t state = begin_change();
    pins.output_level ^= 1U << pin;
    settle(pin);
    end_change(state);
}

bool pawl_port_gpio_read(unsigned pin)
{
    pawl_harness_input_polled();
    return get(pins.level, pin);
}

void pawl_port_gpio_listen(unsigned pin, unsigned edges)
{
    const uint32_t state = begin_change();
    listened_edges[pin] = (uint8_t)edges;
    latched_edges[pin] &= (uint8_t)edges;
    end_change(state);
}

void pawl_soft_pins_interrupt(void)
{
    for (begin_change(); pins.has_latched; begin_change()) {
        const unsigned pin = (unsigned)__builtin_ctz(pins.has_latched);
        const unsigned edges = latched_edges[pin];
        latched_edges[pin] = 0;
        assign(&pins.has_latched, pin, false);
        end_change(0);
        pawl_gpio_edges_seen(pin, edges);
    }
    end_change(0);
}
