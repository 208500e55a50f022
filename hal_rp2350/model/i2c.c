/* The two DW_apb_i2c blocks, as controllers with 7-bit addresses, joined to the scenario's parts.
 */
#include "fifo.h"
#include "model.h"

#include <pawl/harness/parts.h>

enum {
    CON = 0,
    TAR = 4,
    DATA_CMD = 0x10,
    FS_SCL_HCNT = 0x1C,
    FS_SCL_LCNT = 0x20,
    INTR_MASK = 0x30,
    RAW_INTR_STAT = 0x34,
    RX_TL = 0x38,
    TX_TL = 0x3C,
    CLR_INTR = 0x40,
    CLR_TX_ABRT = 0x54,
    CLR_STOP_DET = 0x60,
    ENABLE = 0x6C,
    TXFLR = 0x74,
    RXFLR = 0x78,
    SDA_HOLD = 0x7C,
    TX_ABRT_SOURCE = 0x80,
    DMA_CR = 0x88,
    FS_SPKLEN = 0xA0,
};
enum { AS_FAST_CONTROLLER = 0x65, TX_EMPTY_CTRL = 1 << 8, ON = 1, ABORT = 2 };
enum { READ = 1 << 8, STOP = 1 << 9, RESTART = 1 << 10 };
enum { RX_FULL = 1 << 2, TX_EMPTY = 1 << 4, TX_ABRT = 1 << 6, STOP_DET = 1 << 9 };
enum { ADDR_NOACK = 1 << 0, TXDATA_NOACK = 1 << 3, ARB_LOST = 1 << 12, USER_ABRT = 1 << 16 };
enum { DEPTH = 16, BITS_PER_BYTE = 9, FUNCTION_I2C = 3, SDA_PINS = 0x11111111 };

typedef enum { RESTING, ADDRESSING, MOVING, STOPPING } i2c_phase;

static unsigned index_of(block *self)
{
    return (unsigned)(self - i2cs);
}

static i2c_state *state_of(block *self)
{
    return &chip.i2cs[index_of(self)];
}

static pawl_i2c_wire *wire_of(block *self)
{
    G_STATIC_ASSERT(sizeof(pawl_i2c_wire) == sizeof chip.i2cs->wire);
    return (pawl_i2c_wire *)state_of(self)->wire;
}

static uint32_t raised(block *self)
{
    const i2c_state *state = state_of(self);
    const bool shifts = state->phase == ADDRESSING || state->phase == MOVING;
    const bool is_sent = REG(self, ENABLE) & ON && state->commands.count <= REG(self, TX_TL) &&
                         !(shifts && REG(self, CON) & TX_EMPTY_CTRL);
    return REG(self, RAW_INTR_STAT) | (is_sent ? TX_EMPTY : 0) |
           (state->received.count > REG(self, RX_TL) ? RX_FULL : 0);
}

static void update(block *self)
{
    irq_set_level(IRQ_I2C0 + index_of(self), raised(self) & REG(self, INTR_MASK));
}

static uint64_t bits_ps(block *self, unsigned bits)
{
    const uint64_t cycles =
        REG(self, FS_SCL_HCNT) + REG(self, FS_SPKLEN) + 7 + REG(self, FS_SCL_LCNT) + 1;
    return bits * cycles * PS_PER_SECOND / chip.cycle_hz;
}

static void enter(block *self, i2c_phase phase, unsigned bits)
{
    state_of(self)->phase = (uint8_t)phase;
    event_schedule(EVENT_I2C + index_of(self), bits_ps(self, bits));
}

/* Returns false unless both lines have a pin. */
static bool find_pins(unsigned index, pawl_i2c_wire *wire)
{
    const int sda = pins_serving(FUNCTION_I2C, (uint32_t)SDA_PINS << 2 * index, true);
    const int scl = pins_serving(FUNCTION_I2C, (uint32_t)SDA_PINS << (2 * index + 1), true);
    wire->pins[PAWL_SDA] = (uint8_t)sda;
    wire->pins[PAWL_SCL] = (uint8_t)scl;
    return sda >= 0 && scl >= 0;
}

uint32_t i2c_held_pins(void)
{
    uint32_t held = 0;
    for (unsigned index = 0; index < G_N_ELEMENTS(chip.i2cs) && pawl_part_count; index++) {
        pawl_i2c_wire wire = {0};
        const bool has_pins = resets_are_done(i2cs[index].reset_bit) && find_pins(index, &wire);
        for (unsigned line = PAWL_SDA; has_pins && line <= PAWL_SCL; line++) {
            held |= (uint32_t)(pawl_i2c_wire_held_us(&wire, line) != 0) << wire.pins[line];
        }
    }
    return held;
}

static void leave_bus(block *self, pawl_io_result result)
{
    if (wire_of(self)->address) {
        pawl_i2c_wire_stop(wire_of(self), result);
    }
    i2c_state *state = state_of(self);
    state->command = state->phase = state->result = 0;
}

static void abort_transfer(block *self, uint32_t source, pawl_io_result result)
{
    i2c_state *state = state_of(self);
    REG(self, RAW_INTR_STAT) |= TX_ABRT;
    REG(self, TX_ABRT_SOURCE) |= source;
    REG(self, ENABLE) &= ~(uint32_t)ABORT;
    state->commands = state->received = (fifo){0};
    state->result = (uint8_t)result;
    if (source == ARB_LOST || !wire_of(self)->address) {
        leave_bus(self, result);
    } else {
        enter(self, STOPPING, 1);
    }
}

/* Without a command, it holds the clock low within a transfer. */
static void take_command(block *self)
{
    i2c_state *state = state_of(self);
    pawl_i2c_wire *wire = wire_of(self);
    if (state->phase == RESTING && REG(self, ENABLE) & ABORT) {
        abort_transfer(self, USER_ABRT, PAWL_IO_OK);
    }
    if (state->phase != RESTING || !state->commands.count) {
        return;
    }
    if (wire->address != REG(self, TAR)) {
        leave_bus(self, PAWL_IO_OK);
    }
    const uint16_t former = state->command;
    state->command = fifo_pop(&state->commands);
    state->result = PAWL_IO_OK;
    if (wire->address && !(state->command & RESTART) && !((state->command ^ former) & READ)) {
        enter(self, MOVING, BITS_PER_BYTE);
        return;
    }
    if (!wire->address) {
        require(find_pins(index_of(self), wire), "%s starts a transfer without its pins",
                self->name);
        pawl_i2c_wire_start(wire, REG(self, TAR));
    }
    enter(self, ADDRESSING, 1 + BITS_PER_BYTE);
}

static bool was_held_within(block *self, unsigned last_bits)
{
    return pawl_data_line_was_held(PAWL_ON_I2C, wire_of(self)->pins,
                                   (uint32_t)(bits_ps(self, last_bits) / PS_PER_US), 0);
}

static pawl_io_result send_address(block *self)
{
    return was_held_within(self, 1 + BITS_PER_BYTE)
               ? PAWL_IO_STUCK
               : pawl_i2c_wire_address(wire_of(self), state_of(self)->command & READ);
}

static pawl_io_result move_byte(block *self)
{
    i2c_state *state = state_of(self);
    const bool was_held = was_held_within(self, BITS_PER_BYTE);
    if (!(state->command & READ)) {
        return was_held ? PAWL_IO_STUCK
                        : pawl_i2c_wire_write(wire_of(self), (uint8_t)state->command);
    }
    if (state->received.count == DEPTH) {
        violation("%s receives a byte while its FIFO is full, so the byte is lost", self->name);
    } else {
        fifo_push(&state->received, pawl_i2c_wire_read(wire_of(self)) & (was_held ? 0 : 0xFF));
    }
    return PAWL_IO_OK;
}

static void end_phase(block *self)
{
    i2c_state *state = state_of(self);
    const i2c_phase phase = state->phase;
    const pawl_io_result result = phase == ADDRESSING ? send_address(self)
                                  : phase == MOVING   ? move_byte(self)
                                  : pawl_i2c_wire_held_us(wire_of(self), PAWL_SDA) ? PAWL_IO_STUCK
                                                                                   : PAWL_IO_OK;
    if (result != PAWL_IO_OK) {
        abort_transfer(self,
                       result == PAWL_IO_STUCK ? ARB_LOST
                       : phase == ADDRESSING   ? ADDR_NOACK
                                               : TXDATA_NOACK,
                       result);
    } else if (phase == ADDRESSING) {
        enter(self, MOVING, BITS_PER_BYTE);
    } else if (phase == STOPPING) {
        leave_bus(self, state->result);
        REG(self, RAW_INTR_STAT) |= STOP_DET;
    } else if (state->command & STOP) {
        enter(self, STOPPING, 1);
    } else {
        state->phase = RESTING;
    }
}

void i2c_step(unsigned index)
{
    block *self = &i2cs[index];
    const uint64_t held_us = pawl_i2c_wire_held_us(wire_of(self), PAWL_SCL);
    if (held_us) {
        event_schedule(EVENT_I2C + index, held_us * PS_PER_US);
        return;
    }
    end_phase(self);
    take_command(self);
    update(self);
}

static void reset(block *self)
{
    event_cancel(EVENT_I2C + index_of(self));
    leave_bus(self, PAWL_IO_STUCK);
    *state_of(self) = (i2c_state){0};
    update(self);
}

static void acknowledge(block *self, uint32_t bits)
{
    REG(self, RAW_INTR_STAT) &= ~bits;
    REG(self, TX_ABRT_SOURCE) = bits & TX_ABRT ? 0 : REG(self, TX_ABRT_SOURCE);
}

static uint32_t read_register(block *self, uint32_t offset)
{
    i2c_state *state = state_of(self);
    uint32_t value = offset == RAW_INTR_STAT ? raised(self)
                     : offset == TXFLR       ? state->commands.count
                     : offset == RXFLR       ? state->received.count
                                             : REG(self, offset);
    if (offset == DATA_CMD) {
        require(state->received.count, "%s IC_DATA_CMD is read while nothing has been received",
                self->name);
        value = state->received.count ? fifo_pop(&state->received) : 0;
    } else if (offset >= CLR_INTR && offset <= CLR_STOP_DET) {
        acknowledge(self, (offset != CLR_STOP_DET ? TX_ABRT : 0) |
                              (offset != CLR_TX_ABRT ? STOP_DET : 0));
    }
    update(self);
    return value;
}

/* After an abort the FIFO stays flushed, until that is acknowledged. */
static void write_command(block *self)
{
    fifo *commands = &state_of(self)->commands;
    require(REG(self, ENABLE) & ON, "%s IC_DATA_CMD is written while the block is off", self->name);
    if (commands->count == DEPTH) {
        violation("%s IC_DATA_CMD is written while the FIFO is full, so it is lost", self->name);
    } else if (!(REG(self, RAW_INTR_STAT) & TX_ABRT)) {
        fifo_push(commands, (uint16_t)REG(self, DATA_CMD));
    }
    REG(self, DATA_CMD) = 0;
}

static void write_enable(block *self, uint32_t before)
{
    i2c_state *state = state_of(self);
    const uint32_t spike = REG(self, FS_SPKLEN);
    if (!(REG(self, ENABLE) & ON)) {
        require(state->phase == RESTING, "%s is turned off while a byte is on the wire",
                self->name);
        state->commands = state->received = (fifo){0};
        return;
    }
    require(before & ON || !(REG(self, ENABLE) & ABORT), "%s is told to abort while it is off",
            self->name);
    require((REG(self, CON) & ~(uint32_t)TX_EMPTY_CTRL) == AS_FAST_CONTROLLER,
            "%s is not a fast controller that may restart, which is all that the model knows",
            self->name);
    require(REG(self, FS_SCL_LCNT) > spike + 7 && REG(self, FS_SCL_HCNT) > spike + 5 &&
                REG(self, SDA_HOLD) + 2 <= REG(self, FS_SCL_LCNT),
            "%s has counts for its clock that its spike filter or its hold time do not fit in",
            self->name);
}

static void written(block *self, uint32_t offset, uint32_t before)
{
    if (offset == DATA_CMD) {
        write_command(self);
    } else if (offset == ENABLE) {
        write_enable(self, before);
    } else if (offset < INTR_MASK || offset == SDA_HOLD || offset == FS_SPKLEN) {
        require(!(REG(self, ENABLE) & ON), "%s is set up while it is on, when the store is lost",
                self->name);
    }
    take_command(self);
    update(self);
}

static const register_spec i2c_registers[] = {
    {"IC_RAW_INTR_STAT", RAW_INTR_STAT, READ_ONLY},
    {"IC_DATA_CMD", DATA_CMD, STROBE, 0x7FF},
    {"IC_INTR_MASK", INTR_MASK, READ_WRITE, RX_FULL | TX_EMPTY | TX_ABRT | STOP_DET, 0x8FF},
    {"IC_ENABLE", ENABLE, READ_WRITE, ON | ABORT},
    {"IC_CON", CON, READ_WRITE, 0x17F, AS_FAST_CONTROLLER},
    {"IC_TAR", TAR, READ_WRITE, 0x7F, 0x55},
    {"IC_FS_SCL_HCNT", FS_SCL_HCNT, READ_WRITE, 0xFFFF, 6},
    {"IC_FS_SCL_LCNT", FS_SCL_LCNT, READ_WRITE, 0xFFFF, 13},
    {"IC_RX_TL", RX_TL, READ_WRITE, DEPTH - 1},
    {"IC_TX_TL", TX_TL, READ_WRITE, DEPTH - 1},
    {"IC_CLR_INTR", CLR_INTR, READ_ONLY},
    {"IC_CLR_TX_ABRT", CLR_TX_ABRT, READ_ONLY},
    {"IC_CLR_STOP_DET", CLR_STOP_DET, READ_ONLY},
    {"IC_TXFLR", TXFLR, READ_ONLY},
    {"IC_RXFLR", RXFLR, READ_ONLY},
    {"IC_SDA_HOLD", SDA_HOLD, READ_WRITE, 0xFFFF, 1},
    {"IC_TX_ABRT_SOURCE", TX_ABRT_SOURCE, READ_ONLY},
    {"IC_DMA_CR", DMA_CR, READ_WRITE, 3},
    {"IC_FS_SPKLEN", FS_SPKLEN, READ_WRITE, 0xFF, 7},
    {0},
};

#define I2C(its_name, its_base, its_bit, words)                                                    \
    {                                                                                              \
        .name = its_name, .base = its_base, .reset_bit = its_bit, .has_aliases = true,             \
        STORED_IN(words), .registers = i2c_registers, .reset = reset, .read = read_register,       \
        .written = written                                                                         \
    }

block i2cs[2] = {I2C("I2C0", 0x40090000, RESET_I2C0, chip.registers.i2cs[0]),
                 I2C("I2C1", 0x40098000, RESET_I2C1, chip.registers.i2cs[1])};
