/* The pins of <pawl/port/port.h>. */
#include "chip.h"
#include "hooks.h"

/* Each pin has four bits in the interrupt registers: low, high, falling and rising. */
enum { BITS_PER_PIN = 4, PINS_PER_WORD = 8, FIRST_EDGE_BIT = 2 };
_Static_assert(PAWL_FALLING == 1 && PAWL_RISING == 2, "edges are in the hardware's order");

/* A pull of 50 to 80 kohm has moved a bare pin by then. */
enum { PULL_CYCLES = 5 * CYCLES_PER_US };

/* From a store, out through the pad and back through the input's two-cycle synchroniser. */
enum { INPUT_LAG_CYCLES = 8 };

void pawl_pin_connect(unsigned pin, unsigned function, pawl_pull pull)
{
    const uint32_t pulls = pull == PAWL_PULL_UP     ? PAD_PULL_UP
                           : pull == PAWL_PULL_DOWN ? PAD_PULL_DOWN
                                                    : 0;
    /* Erratum E9: an enabled input leaks enough to hold a high pin against the pull-down. So the
       input is off until the pull has done its work. */
    PADS[pin] = (PADS[pin] & PAD_ISOLATED) | PAD_SCHMITT | PAD_4_MA | pulls;
    WRITE_FIELD(IO_BANK->pins[pin].control, FUNCTION_FIELD, function);
    CLEAR_BITS(PADS[pin], PAD_ISOLATED);
    if (pulls) {
        pawl_spin_cycles(PULL_CYCLES);
    }
    SET_BITS(PADS[pin], PAD_INPUT);
    /* A high pad now makes an edge, which must have latched before a listener clears it. The store
       may still be on the bus, so it is read back first. */
    (void)PADS[pin];
    pawl_spin_cycles(INPUT_LAG_CYCLES);
}

void pawl_port_gpio_input(unsigned pin, pawl_pull pull)
{
    const uint32_t state = pawl_hook_before_pin(pin);
    SIO->drive_clear.value = 1U << pin;
    pawl_pin_connect(pin, FUNCTION_SIO, pull);
    pawl_hook_after_pin(pin, state);
}

void pawl_port_gpio_output(unsigned pin, bool level)
{
    const uint32_t state = pawl_hook_before_pin(pin);
    (level ? &SIO->out_set : &SIO->out_clear)->value = 1U << pin;
    SIO->drive_set.value = 1U << pin;
    pawl_pin_connect(pin, FUNCTION_SIO, PAWL_PULL_NONE);
    pawl_hook_after_pin(pin, state);
}

void pawl_port_gpio_write(unsigned pin, bool level)
{
    const uint32_t state = pawl_hook_before_pin(pin);
    (level ? &SIO->out_set : &SIO->out_clear)->value = 1U << pin;
    pawl_hook_after_pin(pin, state);
}

void pawl_port_gpio_toggle(unsigned pin)
{
    const uint32_t state = pawl_hook_before_pin(pin);
    SIO->out_toggle.value = 1U << pin;
    pawl_hook_after_pin(pin, state);
}

void pawl_port_gpio_hold_low(unsigned pin, bool holds)
{
    const uint32_t state = pawl_hook_before_pin(pin);
    SIO->out_clear.value = 1U << pin;
    (holds ? &SIO->drive_set : &SIO->drive_clear)->value = 1U << pin;
    if (!holds) {
        pawl_spin_cycles(PULL_CYCLES);
    }
    pawl_hook_after_pin(pin, state);
}

bool pawl_port_gpio_read(unsigned pin)
{
    pawl_hook_input_polled();
    pawl_hook_pin_read(pin);
    /* Here and not behind a write, so that writes stay quick. */
    pawl_spin_cycles(INPUT_LAG_CYCLES);
    return SIO->in >> pin & 1U;
}

static unsigned edge_shift(unsigned pin)
{
    return pin % PINS_PER_WORD * BITS_PER_PIN + FIRST_EDGE_BIT;
}

unsigned pawl_pin_listened_edges(unsigned pin)
{
    return IO_BANK->enabled[pin / PINS_PER_WORD] >> edge_shift(pin) & PAWL_ANY_EDGE;
}

void pawl_port_gpio_listen(unsigned pin, unsigned edges)
{
    const unsigned word = pin / PINS_PER_WORD;
    const uint32_t wanted = edges << edge_shift(pin);
    const uint32_t before = IO_BANK->enabled[word] & (uint32_t)PAWL_ANY_EDGE << edge_shift(pin);
    IO_BANK->raised[word] = wanted & ~before; /* Edges latch even while they are disabled. */
    TOGGLE_BITS(IO_BANK->enabled[word], wanted ^ before);
}

void pawl_pins_interrupt(void)
{
    for (unsigned word = 0; word * PINS_PER_WORD < PAWL_PIN_COUNT; word++) {
        uint32_t latched = IO_BANK->status[word];
        IO_BANK->raised[word] = latched;
        while (latched) {
            const unsigned pin =
                word * PINS_PER_WORD + (unsigned)__builtin_ctz(latched) / BITS_PER_PIN;
            pawl_gpio_edges_seen(pin, latched >> edge_shift(pin) & PAWL_ANY_EDGE);
            latched &= ~(0xFU << (edge_shift(pin) - FIRST_EDGE_BIT));
        }
    }
}
