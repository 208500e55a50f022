/* The two I2C controllers, each a DW_apb_i2c. It holds the clock low while it has no command, so a
   burst goes to its FIFO in batches. It has no timeout of its own: an alarm of TIMER0 is that. */
#include "chip.h"

#include <pawl/port/peripherals.h>

typedef volatile struct {
    uint32_t control, target, own_address, unused, command;
    uint32_t standard_counts[2], high_count, low_count, unused_too[2];
    uint32_t status, enabled, raised, receive_level, transmit_level;
    uint32_t acknowledge, acknowledge_each[10];
    uint32_t enable, state, transmit_count, receive_count, hold_count, abort_source;
    uint32_t others[7], spike_count;
} i2c_registers;
_Static_assert(offsetof(i2c_registers, enable) == 0x6C, "IC_ENABLE");
_Static_assert(offsetof(i2c_registers, spike_count) == 0xA0, "IC_FS_SPKLEN");

#define I2C(unit) ((i2c_registers *)(0x40090000 + 0x8000 * (unit)))

enum {
    /* Fast mode's counts serve every rate. ON_SENT then waits for the shift register too. */
    AS_FAST_CONTROLLER = 1 << 0 | 2 << 1 | 1 << 5 | 1 << 6 | 1 << 8,
    ON = 1 << 0,
    ABORT = 1 << 1,
    READ = 1 << 8,
    THEN_STOP = 1 << 9,

    ON_RECEIVED = 1 << 2,
    ON_SENT = 1 << 4,
    ON_ABORT = 1 << 6,
    ON_STOP = 1 << 9,

    ADDRESS_REFUSED = 1 << 0,
    BYTE_REFUSED = 1 << 3,
    ASKED_TO_ABORT = 1 << 16,

    SPIKE_CYCLES = 8, /* The 50 ns that the bus asks for. */
    BITS_PER_BYTE = 9,
    RECOVERY_HALF_CYCLE = 5 * CYCLES_PER_US,
};
_Static_assert(PAWL_I2C_BATCH_MAX <= 16, "a batch fits in the FIFO");

typedef struct {
    pawl_burst *burst; /* Null while it has none. */
    uint64_t deadline_us;
    uint8_t sda, scl;
    uint8_t issued;   /* Commands of the burst. */
    uint8_t received; /* The place of the next byte that is read. */
    uint8_t result;
    bool is_set_up;
} controller;

static controller units[PAWL_I2C_UNITS];

void pawl_port_i2c_start(unsigned unit, unsigned sda, unsigned scl)
{
    units[unit].sda = (uint8_t)sda;
    units[unit].scl = (uint8_t)scl;
    pawl_chip_restart((uint32_t)BLOCK_I2C0 << unit);
    I2C(unit)->enabled = 0;
    pawl_pin_connect(sda, FUNCTION_I2C, PAWL_PULL_UP);
    pawl_pin_connect(scl, FUNCTION_I2C, PAWL_PULL_UP);
    SET_BITS(TIMER->enabled, 1U << (FIRST_I2C_ALARM + unit));
}

/* The hardware adds to each count. */
static void set_up(i2c_registers *i2c, uint32_t hz)
{
    const uint32_t period = pawl_bus_cycles_for(hz);
    const uint32_t low = period * 3 / 5;
    i2c->control = AS_FAST_CONTROLLER;
    i2c->spike_count = SPIKE_CYCLES;
    i2c->low_count = low - 1;
    i2c->high_count = period - low - SPIKE_CYCLES - 7;
    i2c->hold_count = (hz > 400000 ? 120 : 300) * CYCLES_PER_US / 1000 + 1;
}

static bool is_low(unsigned pin)
{
    return !(SIO->in >> pin & 1U);
}

static void pulse_low(unsigned pin)
{
    WRITE_FIELD(IO_BANK->pins[pin].control, OVERRIDE_FIELDS, FORCE_LOW);
    pawl_spin_cycles(RECOVERY_HALF_CYCLE);
    CLEAR_BITS(IO_BANK->pins[pin].control, OVERRIDE_FIELDS);
    pawl_spin_cycles(RECOVERY_HALF_CYCLE);
}

/* A device that a reset has left within a byte holds SDA, until it has had the rest of its clocks.
   A START and a STOP then leave it idle. Returns whether the line is free. */
static bool free_data_line(const controller *self)
{
    if (!is_low(self->sda) || is_low(self->scl)) {
        return true;
    }
    for (unsigned clocks = 0; clocks < BITS_PER_BYTE && is_low(self->sda); clocks++) {
        pulse_low(self->scl);
    }
    pulse_low(self->sda);
    return !is_low(self->sda);
}

static void allow_until(unsigned unit, uint64_t deadline_us)
{
    units[unit].deadline_us = deadline_us;
    pawl_timer_disarm(FIRST_I2C_ALARM + unit);
    pawl_timer_arm(FIRST_I2C_ALARM + unit, deadline_us);
}

static void issue_batch(unsigned unit)
{
    controller *self = &units[unit];
    const pawl_burst *burst = self->burst;
    const unsigned start = self->issued;
    const unsigned end = pawl_i2c_batch_end(burst, start);
    for (unsigned at = start; at < end; at++) {
        I2C(unit)->command = (at < burst->write_size ? burst->bytes[at] : READ) |
                             (burst->is_last && at + 1 == burst->size ? THEN_STOP : 0);
    }
    self->issued = (uint8_t)end;
    const bool reads = end > self->received;
    I2C(unit)->receive_level = reads ? end - self->received - 1 : 0;
    I2C(unit)->enabled = ON_ABORT | (burst->is_last && end == burst->size ? ON_STOP
                                     : reads                              ? ON_RECEIVED
                                                                          : ON_SENT);
    allow_until(unit, pawl_port_now().us + pawl_i2c_batch_limit_us(burst, start));
}

void pawl_port_i2c_run(unsigned unit, pawl_burst *burst)
{
    controller *self = &units[unit];
    i2c_registers *i2c = I2C(unit);
    self->burst = burst;
    self->issued = 0;
    self->received = burst->write_size;
    self->result = PAWL_IO_OK;
    if (burst->is_first) {
        if (!free_data_line(self)) {
            self->result = PAWL_IO_STUCK;
            allow_until(unit, 0);
            return;
        }
        i2c->enable = 0;
        if (!self->is_set_up) {
            set_up(i2c, burst->hz);
            self->is_set_up = true;
        }
        i2c->target = burst->address;
        i2c->enable = ON;
        (void)i2c->acknowledge;
    } else if (!burst->size) {
        i2c->enable = ON | ABORT;
    }
    issue_batch(unit);
}

/* Only a reset gets the controller out of a transfer that cannot end. */
static void finish(unsigned unit, pawl_io_result result)
{
    if (result == PAWL_IO_STUCK) {
        pawl_chip_restart((uint32_t)BLOCK_I2C0 << unit);
        units[unit].is_set_up = false;
    }
    I2C(unit)->enabled = 0;
    pawl_timer_disarm(FIRST_I2C_ALARM + unit);
    units[unit].burst = NULL;
    units[unit].deadline_us = 0;
    pawl_i2c_done(unit, result);
}

static pawl_io_result result_of_abort(uint32_t source)
{
    return source & ADDRESS_REFUSED ? PAWL_IO_NO_DEVICE
           : source & BYTE_REFUSED  ? PAWL_IO_REFUSED
           : source & ASKED_TO_ABORT
               ? PAWL_IO_UNFINISHED
               : PAWL_IO_STUCK; /* It has lost the bus, to a line that is low. */
}

/* The time is read first: what the hardware has done by then counts, however late this runs. */
static void serve(unsigned unit)
{
    controller *self = &units[unit];
    i2c_registers *i2c = I2C(unit);
    if (!self->burst) {
        return;
    }
    const bool is_overdue = pawl_port_now().us >= self->deadline_us;
    const uint32_t raised = i2c->raised;
    /* The abort stays raised until the next transfer, as acknowledging it could lose the STOP. So
       one that found the bus stuck, and never began, may still see that of the last. */
    if (raised & ON_ABORT && self->result != PAWL_IO_STUCK) {
        self->result = (uint8_t)result_of_abort(i2c->abort_source);
        i2c->enabled = ON_STOP;
    }
    if (self->result == PAWL_IO_STUCK || !(raised & i2c->enabled)) {
        if (self->result == PAWL_IO_STUCK || is_overdue) {
            finish(unit, PAWL_IO_STUCK);
        }
        return;
    }
    while (self->result == PAWL_IO_OK && self->received < self->issued) {
        self->burst->bytes[self->received++] = (uint8_t)i2c->command;
    }
    if (self->result == PAWL_IO_OK && self->issued < self->burst->size) {
        issue_batch(unit);
    } else {
        finish(unit, (pawl_io_result)self->result);
    }
}

void pawl_i2c0_interrupt(void)
{
    serve(0);
}

void pawl_i2c1_interrupt(void)
{
    serve(1);
}
