/* The controllers of <pawl/harness/soft_io.h>. Bytes reach a part in a batch, and take their time
   before the controller interrupts. */
#include <pawl/harness/soft_io.h>

enum { BITS_PER_I2C_BYTE = 9, CONVERSION_US = 2, UART_FIFO = 32 };

typedef enum { I2C_ADDRESSES, I2C_MOVES, I2C_ENDS } i2c_phase;

typedef struct {
    pawl_burst burst;
    pawl_i2c_wire wire;
    uint32_t patience_us; /* For a stretched clock. */
    uint8_t phase, moved, reads, result;
} i2c_controller;

typedef struct {
    pawl_burst burst;
    uint8_t pins[4];
} spi_controller;

typedef struct {
    uint16_t count;
    uint16_t entries[UART_FIFO + 1]; /* The transmitter's shift register holds one more. */
} fifo;

static struct {
    uint64_t due_us[PAWL_SOFT_SOURCES]; /* 0 for never. */
    uint32_t interrupting;              /* A bit for each source. */
    i2c_controller i2c[PAWL_I2C_UNITS];
    spi_controller spi[PAWL_SPI_UNITS];
    uint16_t adc_pin, sample;
    struct {
        uint32_t baud;
        uint8_t pins[2];
        bool wants_room, has_lost;
        fifo sent, received;
    } uart;
} io;

void pawl_soft_io_list_state(pawl_state_lister *add)
{
    add(&io, sizeof io);
}

static void plan(unsigned source, uint64_t delay_us)
{
    io.due_us[source] = pawl_port_now().us + (delay_us ?: 1);
    pawl_harness_serve_parts_by(io.due_us[source]);
}

static uint32_t time_of(uint32_t bits, uint32_t hz)
{
    return (bits * 1000000 + hz - 1) / hz;
}

static void interrupt(unsigned source)
{
    io.interrupting |= 1U << source;
    pawl_harness_pend_io();
}

/* ---- I2C ---- */

/* Returns how many bits that takes. It stops where the part stretches the clock. */
static uint32_t move_i2c_bytes(i2c_controller *i2c)
{
    pawl_burst *burst = &i2c->burst;
    uint32_t bits = 0;
    for (; i2c->moved < burst->size && i2c->result == PAWL_IO_OK; bits += BITS_PER_I2C_BYTE) {
        if (bits && pawl_i2c_wire_held_us(&i2c->wire, PAWL_SCL)) {
            return bits;
        }
        if (i2c->moved < burst->write_size) {
            i2c->result = pawl_i2c_wire_write(&i2c->wire, burst->bytes[i2c->moved++]);
        } else if (i2c->reads) {
            burst->bytes[i2c->moved++] = pawl_i2c_wire_read(&i2c->wire);
        } else {
            i2c->reads = true;
            i2c->result = pawl_i2c_wire_address(&i2c->wire, true);
            bits++;
        }
    }
    i2c->phase = I2C_ENDS;
    return bits + (burst->is_last || i2c->result != PAWL_IO_OK);
}

/* Returns true if the controller must wait. */
static bool await_clock(unsigned source, i2c_controller *i2c)
{
    const uint64_t held_us = pawl_i2c_wire_held_us(&i2c->wire, PAWL_SCL);
    if (!held_us || i2c->result == PAWL_IO_STUCK) {
        return false;
    }
    if (held_us > i2c->patience_us) {
        i2c->result = PAWL_IO_STUCK;
        i2c->phase = I2C_ENDS;
    }
    const uint32_t waited_us = (uint32_t)pawl_min_us(held_us, i2c->patience_us);
    i2c->patience_us -= waited_us;
    plan(source, waited_us);
    return true;
}

static void step_i2c(unsigned source)
{
    i2c_controller *i2c = &io.i2c[source - PAWL_SOFT_I2C];
    if (await_clock(source, i2c)) {
        return;
    }
    if (i2c->phase == I2C_ADDRESSES) {
        i2c->result = pawl_i2c_wire_address(&i2c->wire, i2c->reads);
        i2c->phase = I2C_MOVES;
        if (await_clock(source, i2c)) {
            return;
        }
    }
    if (i2c->phase == I2C_MOVES) {
        plan(source, time_of(move_i2c_bytes(i2c), i2c->burst.hz));
        return;
    }
    /* The controller lets go of SDA for its last bit, and so sees that something holds it. */
    if (i2c->burst.is_last && pawl_i2c_wire_held_us(&i2c->wire, PAWL_SDA)) {
        i2c->result = PAWL_IO_STUCK;
    }
    if (i2c->burst.is_last || i2c->result != PAWL_IO_OK) {
        pawl_i2c_wire_stop(&i2c->wire, (pawl_io_result)i2c->result);
    }
    interrupt(source);
}

static void run_i2c(unsigned source, const pawl_burst *burst)
{
    i2c_controller *i2c = &io.i2c[source - PAWL_SOFT_I2C];
    i2c->burst = *burst;
    i2c->patience_us = burst->stretch_limit_us;
    i2c->moved = 0;
    i2c->result = PAWL_IO_OK;
    i2c->phase = burst->is_first ? I2C_ADDRESSES : I2C_MOVES;
    if (burst->is_first) {
        i2c->reads = !burst->write_size;
        pawl_i2c_wire_start(&i2c->wire, burst->address);
        plan(source, time_of(1 + BITS_PER_I2C_BYTE, burst->hz));
    } else {
        step_i2c(source);
    }
}

/* ---- SPI ---- */

static void finish_spi(unsigned source)
{
    spi_controller *spi = &io.spi[source - PAWL_SOFT_SPI];
    for (unsigned i = 0; i < spi->burst.size; i++) {
        spi->burst.bytes[i] =
            pawl_spi_wire_exchange(spi->pins, spi->burst.mode, spi->burst.bytes[i]);
    }
    interrupt(source);
}

/* ---- The UART ---- */

static uint16_t pop(fifo *from)
{
    const uint16_t oldest = from->entries[0];
    __builtin_memmove(from->entries, from->entries + 1, --from->count * sizeof oldest);
    from->entries[from->count] = 0;
    return oldest;
}

static bool put_byte(uint8_t byte)
{
    io.uart.wants_room = io.uart.sent.count > UART_FIFO;
    if (io.uart.wants_room) {
        pawl_harness_input_polled();
        return false;
    }
    if (!io.uart.sent.count) {
        plan(PAWL_SOFT_UART, pawl_serial_byte_us(io.uart.baud));
    }
    io.uart.sent.entries[io.uart.sent.count++] = byte;
    return true;
}

static void finish_byte(uint64_t due_us)
{
    const uint8_t byte = (uint8_t)pop(&io.uart.sent);
    if (io.uart.sent.count) {
        io.due_us[PAWL_SOFT_UART] = due_us + pawl_serial_byte_us(io.uart.baud);
    }
    if (io.uart.wants_room && io.uart.sent.count <= UART_FIFO / 2 + 1) {
        io.uart.wants_room = false;
        interrupt(PAWL_SOFT_UART);
    }
    pawl_serial_wire_write(io.uart.pins[PAWL_TX], io.uart.baud, byte);
}

/* As on a PL011, the next byte that fits tells of an overrun. */
void pawl_harness_serial_received(unsigned rx, uint32_t baud, uint8_t byte)
{
    if (!io.uart.baud || rx != io.uart.pins[PAWL_RX]) {
        return;
    }
    pawl_serial_wire_require_rates(io.uart.baud, baud);
    if (io.uart.received.count == UART_FIFO) {
        io.uart.has_lost = true;
        return;
    }
    io.uart.received.entries[io.uart.received.count++] =
        byte | PAWL_UART_HAS_BYTE | (io.uart.has_lost ? PAWL_UART_HAS_LOST : 0);
    io.uart.has_lost = false;
    interrupt(PAWL_SOFT_UART);
}

/* ---- The drivers' calls ---- */

static uint32_t take_source(void)
{
    const uint32_t source = (uint32_t)__builtin_ffs((int)io.interrupting);
    io.interrupting &= io.interrupting - 1;
    return source;
}

static void connect(unsigned source, uint32_t pins)
{
    uint8_t *kept = source < PAWL_SOFT_SPI   ? io.i2c[source - PAWL_SOFT_I2C].wire.pins
                    : source < PAWL_SOFT_ADC ? io.spi[source - PAWL_SOFT_SPI].pins
                                             : io.uart.pins;
    const unsigned count = source >= PAWL_SOFT_SPI && source < PAWL_SOFT_ADC ? 3 : 2;
    for (unsigned i = 0; i < count; i++) {
        kept[i] = (uint8_t)(pins >> 8 * i);
    }
}

static void run(unsigned source, uint32_t pin, const pawl_burst *burst)
{
    if (source < PAWL_SOFT_SPI) {
        run_i2c(source, burst);
    } else if (source < PAWL_SOFT_ADC) {
        io.spi[source - PAWL_SOFT_SPI].burst = *burst;
        plan(source, time_of(8U * burst->size, burst->hz));
    } else {
        io.adc_pin = (uint16_t)pin;
        plan(source, CONVERSION_US);
    }
}

/* No trace of a burst stays, so that a search sees equal states as equal. */
static uint32_t collect(unsigned source, uint8_t *bytes, size_t size)
{
    if (source == PAWL_SOFT_ADC) {
        return io.sample;
    }
    i2c_controller *i2c = source < PAWL_SOFT_SPI ? &io.i2c[source - PAWL_SOFT_I2C] : NULL;
    pawl_burst *burst = i2c ? &i2c->burst : &io.spi[source - PAWL_SOFT_SPI].burst;
    __builtin_memcpy(bytes, burst->bytes, size);
    *burst = (pawl_burst){0};
    return i2c ? i2c->result : PAWL_IO_OK;
}

uint32_t pawl_soft_io_answer(pawl_soft_request request, void *data)
{
    switch ((pawl_soft_operation)request.operation) {
    case PAWL_SOFT_TAKE_SOURCE:
        return take_source();
    case PAWL_SOFT_CONNECT:
        connect(request.source, request.value);
        break;
    case PAWL_SOFT_RUN:
        run(request.source, request.value, data);
        break;
    case PAWL_SOFT_COLLECT:
        return collect(request.source, data, request.size);
    case PAWL_SOFT_PWM:
        pawl_pwm_wire_set(request.source, ((const pawl_pwm_timing *)data)->divider,
                          ((const pawl_pwm_timing *)data)->period, request.value);
        break;
    case PAWL_SOFT_UART_BAUD:
        io.uart.baud = request.value;
        break;
    case PAWL_SOFT_UART_TAKE:
        return io.uart.received.count ? pop(&io.uart.received) : 0;
    case PAWL_SOFT_UART_PUT:
        return put_byte((uint8_t)request.value);
    case PAWL_SOFT_UART_PEND:
        interrupt(PAWL_SOFT_UART);
        break;
    case PAWL_SOFT_STORAGE_FIT:
        pawl_storage_chip_fit();
        break;
    case PAWL_SOFT_STORAGE_POLL:
        return pawl_storage_chip_poll();
    case PAWL_SOFT_STORAGE_ERASE:
        pawl_storage_chip_erase(request.value);
        break;
    case PAWL_SOFT_STORAGE_PROGRAM:
        pawl_storage_chip_program(request.value, data, request.size);
        break;
    case PAWL_SOFT_STORAGE_READ:
        pawl_storage_chip_read(request.value, data, request.size);
        break;
    }
    return 0;
}

/* ---- Time ---- */

static void serve(unsigned source)
{
    const uint64_t due_us = io.due_us[source];
    io.due_us[source] = 0;
    if (source < PAWL_SOFT_SPI) {
        step_i2c(source);
    } else if (source < PAWL_SOFT_ADC) {
        finish_spi(source);
    } else if (source == PAWL_SOFT_ADC) {
        io.sample = pawl_analog_wire_sample(io.adc_pin);
        interrupt(source);
    } else {
        finish_byte(due_us);
    }
}

uint64_t pawl_soft_io_serve(void)
{
    uint64_t next_us = pawl_parts_serve();
    for (unsigned source = 0; source < PAWL_SOFT_SOURCES; source++) {
        while (io.due_us[source] && io.due_us[source] <= pawl_port_now().us) {
            serve(source);
        }
        next_us = pawl_min_us(next_us, io.due_us[source] ?: PAWL_NEVER_US);
    }
    return next_us;
}

void pawl_soft_io_reset(void)
{
    __builtin_memset(&io, 0, sizeof io);
}

void pawl_soft_io_shift_clock(uint64_t by_us)
{
    for (unsigned source = 0; source < PAWL_SOFT_SOURCES; source++) {
        io.due_us[source] += io.due_us[source] ? by_us : 0;
    }
    pawl_parts_shift_clock(by_us);
}
