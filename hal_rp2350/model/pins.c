/* IO_BANK0, PADS_BANK0 and SIO's pins, from the function to the pad and back. */
#include "model.h"

enum { CTRL = 4, INTR = 0x230, INTE = 0x248, INTS = 0x278, INTERRUPT_WORDS = 4 };
enum { FUNCSEL_FIELD = 0x1F, FUNCTION_UART = 2, FUNCTION_SIO = 5, OUTOVER = 12, OEOVER = 14 };
enum { FALLING = 4, RISING = 8, EDGES_OF_ALL_PINS = (int)0xCCCCCCCC };

enum {
    PAD = 4,
    PULL_DOWN = 1 << 2,
    PULL_UP = 1 << 3,
    INPUT_ON = 1 << 6,
    OUTPUT_OFF = 1 << 7,
    ISOLATED = 1 << 8
};

/* OUT and OE are each followed by SET, CLR and XOR. */
enum { GPIO_IN = 4, GPIO_OUT = 0x10, GPIO_OE = 0x30, SET = 8, CLR = 0x10, XOR = 0x18 };
enum { ALL_PINS = (1 << PIN_COUNT) - 1 };

/* Two cycles are the synchroniser's, and the rest are the way to the pad and back. */
enum { INPUT_LAG_CYCLES = 4 };

static uint32_t pad(unsigned pin)
{
    return REG(&pads, PAD + 4 * pin);
}

static uint32_t control(unsigned pin)
{
    return REG(&io_bank, CTRL + 8 * pin);
}

static bool has_function(unsigned pin, unsigned function)
{
    return (control(pin) & FUNCSEL_FIELD) == function;
}

static bool override(unsigned pin, unsigned field, bool signal)
{
    const bool results[] = {signal, !signal, false, true};
    return results[control(pin) >> field & 3];
}

static void settle_pad(unsigned pin)
{
    const bool is_uart_output = has_function(pin, FUNCTION_UART) && pin % 4 == 0;
    const bool is_sio = has_function(pin, FUNCTION_SIO);
    const bool drives = is_uart_output || (is_sio && REG(&sio, GPIO_OE) >> pin & 1);
    const bool is_output = override(pin, OEOVER, drives) && !(pad(pin) & (OUTPUT_OFF | ISOLATED));
    bool is_high;
    if (is_output) {
        is_high =
            override(pin, OUTOVER, is_uart_output || (is_sio && REG(&sio, GPIO_OUT) >> pin & 1));
    } else if (chip.pins.pads[pin].is_driven_from_outside) {
        is_high = chip.pins.pads[pin].outside_level;
    } else {
        /* Erratum E9: an enabled input holds a high pad against the pull-down. */
        is_high = !(pad(pin) & ISOLATED) &&
                  (pad(pin) & PULL_UP || (pad(pin) & INPUT_ON && chip.pins.pads[pin].is_high));
    }
    if (is_output && is_sio &&
        (!chip.pins.pads[pin].is_output || is_high != chip.pins.pads[pin].is_high)) {
        model_log("GPIO%u=%d", pin, is_high);
    }
    chip.pins.pads[pin].is_output = is_output;
    chip.pins.pads[pin].is_high = is_high;
}

static uint32_t interrupt_status(unsigned word)
{
    return REG(&io_bank, INTR + 4 * word) & REG(&io_bank, INTE + 4 * word);
}

static void update_interrupt(void)
{
    uint32_t status = 0;
    for (unsigned word = 0; word < INTERRUPT_WORDS; word++) {
        status |= interrupt_status(word);
    }
    irq_set_level(IRQ_PINS, status);
}

void pins_take_change(unsigned index)
{
    const uint32_t levels = chip.pins.changes[index];
    chip.pins.changes[index] = 0;
    for (uint32_t changed = levels ^ REG(&sio, GPIO_IN); changed; changed &= changed - 1) {
        const unsigned pin = (unsigned)__builtin_ctz(changed);
        REG(&io_bank, INTR + pin / 8 * 4) |= (uint32_t)(levels >> pin & 1 ? RISING : FALLING)
                                             << pin % 8 * 4;
    }
    REG(&sio, GPIO_IN) = levels;
    if (!event_is_scheduled(EVENT_INPUT_CHANGE + (index + 1) % INPUT_CHANGES_MAX)) {
        chip.pins.next_change = 0; /* None is left, and equal states should have equal bytes. */
    }
    update_interrupt();
}

static void send_inputs(uint32_t levels)
{
    const unsigned slot = chip.pins.next_change;
    chip.pins.next_change = (slot + 1) % INPUT_CHANGES_MAX;
    if (event_is_scheduled(EVENT_INPUT_CHANGE + slot)) {
        pins_take_change(slot); /* Only changes from outside can come so thick. */
    }
    chip.pins.inputs = chip.pins.changes[slot] = levels;
    event_schedule(EVENT_INPUT_CHANGE + slot, INPUT_LAG_CYCLES * chip.cycle_ps);
}

static void settle(void)
{
    uint32_t levels = 0;
    for (unsigned pin = 0; pin < PIN_COUNT; pin++) {
        settle_pad(pin);
        levels |= (uint32_t)(chip.pins.pads[pin].is_high && pad(pin) & INPUT_ON) << pin;
    }
    if (levels != chip.pins.inputs) {
        send_inputs(levels);
    }
    update_interrupt();
    if (outside->pins_settled) {
        outside->pins_settled();
    }
}

void pins_hasten_changes(void)
{
    const unsigned oldest = chip.pins.next_change;
    for (unsigned i = 0; i < INPUT_CHANGES_MAX; i++) {
        event_hasten(EVENT_INPUT_CHANGE + (oldest + i) % INPUT_CHANGES_MAX);
    }
}

pins_summary pins_summarize(void)
{
    pins_summary all = {0};
    for (unsigned pin = 0; pin < PIN_COUNT; pin++) {
        const typeof(*chip.pins.pads) state = chip.pins.pads[pin];
        const bool is_claimed = has_function(pin, FUNCTION_SIO);
        const bool is_high = is_claimed ? state.is_high : state.outside_level;
        const bool is_held = state.is_output || state.is_driven_from_outside || pad(pin) & PULL_UP;
        all.claimed |= (uint32_t)is_claimed << pin;
        all.high |= (uint32_t)is_high << pin;
        all.shorted |= (uint32_t)(state.is_driven_from_outside && is_high != state.outside_level)
                       << pin;
        all.stuck |= (uint32_t)(is_high && !is_held) << pin;
    }
    return all;
}

void pins_drive_from_outside(unsigned pin, unsigned level)
{
    chip.pins.pads[pin].is_driven_from_outside = level != LEVEL_FLOATING;
    chip.pins.pads[pin].outside_level = level == 1;
    settle();
}

bool pins_isolate(unsigned pin)
{
    return pad(pin) & ISOLATED;
}

static void require_connected(unsigned pin, const char *use)
{
    require(!pins_isolate(pin), "an isolated pad: GPIO%u %s while its ISO bit is set", pin, use);
}

static void require_input(unsigned pin, const char *use)
{
    require_connected(pin, use);
    require(pad(pin) & INPUT_ON, "GPIO%u %s while its pad's input is off", pin, use);
}

int pins_serving(unsigned function, uint32_t candidates, bool is_input)
{
    for (candidates &= ALL_PINS; candidates; candidates &= candidates - 1) {
        const unsigned pin = (unsigned)__builtin_ctz(candidates);
        if (has_function(pin, function)) {
            (is_input ? require_input : require_connected)(
                pin, function == FUNCTION_UART ? "serves a UART" : "serves a peripheral");
            return (int)pin;
        }
    }
    return -1;
}

bool pins_carry_uart(unsigned pin)
{
    return pins_serving(FUNCTION_UART, 1U << pin, pin % 4 != 0) >= 0;
}

void pins_require_analog(unsigned pin)
{
    require(!(pad(pin) & (INPUT_ON | PULL_UP | PULL_DOWN)) && !chip.pins.pads[pin].is_output,
            "GPIO%u is converted while a pull, its input or its output loads it", pin);
}

static void reset(block *self G_GNUC_UNUSED)
{
    settle();
}

static void pads_written(block *self G_GNUC_UNUSED, uint32_t offset G_GNUC_UNUSED,
                         uint32_t before G_GNUC_UNUSED)
{
    pwm_review();
    settle();
}

static uint32_t io_bank_read(block *self, uint32_t offset)
{
    return offset >= INTS ? interrupt_status((offset - INTS) / 4) : REG(self, offset);
}

static void io_bank_written(block *self, uint32_t offset, uint32_t before)
{
    for (uint32_t added = offset >= INTE ? REG(self, offset) & ~before : 0; added;
         added &= added - 1) {
        require_input((offset - INTE) * 2 + (unsigned)__builtin_ctz(added) / 4, "is listened to");
    }
    if (offset < INTR) {
        pwm_review();
    }
    settle();
}

static void require_sio_pins_connected(uint32_t which, const char *use)
{
    for (; which; which &= which - 1) {
        if (has_function((unsigned)__builtin_ctz(which), FUNCTION_SIO)) {
            require_connected((unsigned)__builtin_ctz(which), use);
        }
    }
}

static uint32_t sio_read(block *self, uint32_t offset)
{
    if (offset == GPIO_IN) {
        require_sio_pins_connected(ALL_PINS, "is read");
        return REG(self, offset) & ~i2c_held_pins();
    }
    return REG(self, offset);
}

static void sio_written(block *self, uint32_t offset, uint32_t before)
{
    const uint32_t base = offset < GPIO_OE ? GPIO_OUT : GPIO_OE;
    const uint32_t bits = REG(self, offset);
    const uint32_t held = REG(self, base);
    REG(self, base) = offset == base + SET   ? held | bits
                      : offset == base + CLR ? held & ~bits
                      : offset == base + XOR ? held ^ bits
                                             : bits;
    if (offset != base) {
        REG(self, offset) = 0; /* Equal states should have equal bytes. */
    }
    require_sio_pins_connected(REG(self, GPIO_OE) & (offset == base ? bits ^ before : bits),
                               "is driven");
    settle();
}

block io_bank = {
    .name = "IO_BANK0",
    .base = 0x40028000,
    STORED_IN(chip.registers.io_bank),
    .reset_bit = RESET_IO_BANK0,
    .has_aliases = true,
    .registers =
        (const register_spec[]){
            {"GPIO_CTRL", CTRL, READ_WRITE, 0xF01F, FUNCSEL_FIELD, PIN_COUNT, 8},
            {"INTR", INTR, ONE_CLEARS, 0, 0, INTERRUPT_WORDS, 4},
            {"PROC0_INTE", INTE, READ_WRITE, EDGES_OF_ALL_PINS, 0, INTERRUPT_WORDS - 1, 4},
            {"PROC0_INTE3", INTE + 12, READ_WRITE, EDGES_OF_ALL_PINS & 0xFFFFFF},
            {"PROC0_INTS", INTS, READ_ONLY, 0, 0, INTERRUPT_WORDS, 4},
            {0},
        },
    .reset = reset,
    .read = io_bank_read,
    .written = io_bank_written,
};

block pads = {
    .name = "PADS_BANK0",
    .base = 0x40038000,
    STORED_IN(chip.registers.pads),
    .reset_bit = RESET_PADS_BANK0,
    .has_aliases = true,
    .registers =
        (const register_spec[]){{"GPIO", PAD, READ_WRITE, 0x1FF, 0x116, PIN_COUNT, 4, ISOLATED},
                                {0}},
    .reset = reset,
    .written = pads_written,
};

block sio = {
    .name = "SIO",
    .base = 0xD0000000,
    STORED_IN(chip.registers.sio),
    .registers =
        (const register_spec[]){
            {"GPIO_IN", GPIO_IN, READ_ONLY},
            {"GPIO_OUT", GPIO_OUT, READ_WRITE, ALL_PINS, 0, 4, 8},
            {"GPIO_OE", GPIO_OE, READ_WRITE, ALL_PINS, 0, 4, 8},
            {"CPUID", 0, READ_ONLY},
            {0},
        },
    .read = sio_read,
    .written = sio_written,
};
