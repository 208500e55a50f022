/* The controllers of <pawl/harness/soft_io.h>. Bytes reach a part in a batch, and take their time
   before the controller interrupts. */
#include "player.h"

#include <pawl/harness/soft_io.h>

enum { BITS_PER_I2C_BYTE = 9, I2C_ADDRESS_BITS = 10, CONVERSION_US = 2, UART_FIFO = 32 };

/* What the RP2350's drivers add to the time on the wire: a little more than on its model. */
enum { TRANSFER_US = 8, BURST_US = 4, I2C_BYTE_NS = 700, SPI_BYTE_NS = 500 };

/* A PL022 and a PL011 interrupt for so many bytes, and for fewer only after a silence. */
enum { SPI_THRESHOLD = 4, UART_THRESHOLD = UART_FIFO / 2, SILENCE_BITS = 32 };

/* Each source has a timer, the UART a second one, and so has the console's input. */
enum { UART_SILENCE = PAWL_SOFT_SOURCES, CONSOLE_INPUT, TIMERS };

typedef enum { I2C_ADDRESSES, I2C_MOVES, I2C_ENDS } i2c_phase;

typedef struct {
    pawl_burst burst;
    pawl_i2c_wire wire;
    uint32_t patience_us; /* What is left of the batch's limit. */
    uint8_t phase, reads, result;
    uint8_t moved, batch_end;
    uint8_t arrived; /* Bytes that have also had their time on the wire. */
} i2c_controller;

typedef struct {
    pawl_burst burst;
    uint8_t pins[4];
} spi_controller;

typedef struct {
    uint16_t count;
    uint8_t entries[UART_FIFO + 1]; /* The transmitter's shift register holds one more. */
} fifo;

static struct {
    uint64_t due_us[TIMERS]; /* 0 for never. */
    uint32_t interrupting;   /* A bit for each source. */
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

static uint32_t cycles_us(uint32_t cycles)
{
    enum { CYCLES_PER_US = PAWL_BUS_CLOCK_HZ / 1000000 };
    return (cycles + CYCLES_PER_US - 1) / CYCLES_PER_US;
}

static uint32_t driver_us(const pawl_burst *burst, uint32_t byte_ns)
{
    return (burst->is_first ? TRANSFER_US : 0) + BURST_US + (burst->size * byte_ns + 999) / 1000;
}

static void interrupt(unsigned source)
{
    io.interrupting |= 1U << source;
    pawl_harness_pend_io();
}

/* ---- I2C ---- */

static uint32_t i2c_us(const i2c_controller *i2c, uint32_t bits)
{
    return cycles_us(bits * pawl_bus_cycles_for(i2c->burst.hz));
}

/* Before a burst's first byte. */
static uint32_t lead_in_us(const i2c_controller *i2c)
{
    return driver_us(&i2c->burst, I2C_BYTE_NS) +
           (i2c->burst.is_first ? i2c_us(i2c, I2C_ADDRESS_BITS) : 0);
}

/* Returns how many bits that takes. It stops where the part stretches the clock. */
static uint32_t move_i2c_bytes(i2c_controller *i2c)
{
    pawl_burst *burst = &i2c->burst;
    uint32_t bits = 0;
    for (; i2c->moved < i2c->batch_end && i2c->result == PAWL_IO_OK; bits += BITS_PER_I2C_BYTE) {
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
    if (i2c->moved < burst->size && i2c->result == PAWL_IO_OK) {
        return bits;
    }
    i2c->phase = I2C_ENDS;
    return bits + (burst->is_last || i2c->result != PAWL_IO_OK);
}

/* A line that was held low meanwhile has cost the controller the bus if it was sending, and has
   else read as zeros. */
static void let_bytes_arrive(i2c_controller *i2c)
{
    pawl_burst *burst = &i2c->burst;
    uint32_t later_bits = 0;
    for (unsigned end = i2c->moved; end > i2c->arrived; end--) {
        const bool turns = end == burst->write_size && i2c->reads;
        const uint32_t bits = BITS_PER_I2C_BYTE + (turns ? I2C_ADDRESS_BITS : 0);
        const uint32_t start_us =
            i2c_us(i2c, later_bits + bits) + (end == 1 && !burst->is_first ? lead_in_us(i2c) : 0);
        if (pawl_data_line_was_held(PAWL_ON_I2C, i2c->wire.pins, start_us,
                                    i2c_us(i2c, later_bits))) {
            burst->bytes[end - 1] = 0;
            if (end <= burst->write_size) {
                i2c->result = PAWL_IO_STUCK;
                i2c->phase = I2C_ENDS;
            }
        }
        later_bits += bits;
    }
    i2c->arrived = i2c->moved;
}

static void begin_batch(i2c_controller *i2c)
{
    i2c->batch_end = (uint8_t)pawl_i2c_batch_end(&i2c->burst, i2c->moved);
    i2c->patience_us = pawl_i2c_batch_limit_us(&i2c->burst, i2c->moved);
}

static void spend(unsigned source, i2c_controller *i2c, uint64_t time_us)
{
    if (time_us > i2c->patience_us) {
        time_us = i2c->patience_us;
        i2c->result = PAWL_IO_STUCK;
        i2c->phase = I2C_ENDS;
    }
    i2c->patience_us -= (uint32_t)time_us;
    plan(source, time_us);
}

/* Returns true if the controller must wait. Between two bursts it needs no clock. */
static bool await_clock(unsigned source, i2c_controller *i2c)
{
    const uint64_t held_us = pawl_i2c_wire_held_us(&i2c->wire, PAWL_SCL);
    const bool pauses = i2c->phase == I2C_ENDS && i2c->result == PAWL_IO_OK && !i2c->burst.is_last;
    if (!held_us || pauses || i2c->result == PAWL_IO_STUCK) {
        return false;
    }
    spend(source, i2c, held_us);
    return true;
}

static void step_i2c(unsigned source)
{
    i2c_controller *i2c = &io.i2c[source - PAWL_SOFT_I2C];
    let_bytes_arrive(i2c);
    if (i2c->phase == I2C_MOVES && i2c->moved == i2c->batch_end) {
        begin_batch(i2c);
    }
    if (await_clock(source, i2c)) {
        return;
    }
    if (i2c->phase == I2C_ADDRESSES) {
        const bool was_held =
            pawl_data_line_was_held(PAWL_ON_I2C, i2c->wire.pins, lead_in_us(i2c), 0);
        i2c->result = was_held ? PAWL_IO_STUCK : pawl_i2c_wire_address(&i2c->wire, i2c->reads);
        i2c->phase = I2C_MOVES;
        if (await_clock(source, i2c)) {
            return;
        }
    }
    if (i2c->phase == I2C_MOVES) {
        spend(source, i2c, i2c_us(i2c, move_i2c_bytes(i2c)));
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
    i2c->moved = i2c->arrived = 0;
    begin_batch(i2c);
    i2c->result = PAWL_IO_OK;
    i2c->phase = burst->is_first ? I2C_ADDRESSES : I2C_MOVES;
    if (burst->is_first) {
        i2c->reads = !burst->write_size;
        i2c->patience_us -= i2c_us(i2c, I2C_ADDRESS_BITS);
        pawl_i2c_wire_start(&i2c->wire, burst->address);
    }
    plan(source, lead_in_us(i2c));
}

/* ---- SPI ---- */

static uint32_t spi_us(const pawl_burst *burst, uint32_t bits)
{
    const pawl_spi_timing timing = pawl_spi_timing_for(burst->hz);
    return cycles_us(bits * timing.prescaler * timing.divider);
}

static uint32_t spi_bits_from(const pawl_burst *burst, unsigned place)
{
    return 8 * (burst->size - place) + (burst->size % SPI_THRESHOLD ? SILENCE_BITS : 0);
}

static void run_spi(unsigned source, const pawl_burst *burst)
{
    io.spi[source - PAWL_SOFT_SPI].burst = *burst;
    plan(source, driver_us(burst, SPI_BYTE_NS) + spi_us(burst, spi_bits_from(burst, 0)));
}

static void finish_spi(unsigned source)
{
    spi_controller *spi = &io.spi[source - PAWL_SOFT_SPI];
    pawl_burst *burst = &spi->burst;
    /* The driver's time counts as the first byte's, so that nothing falls between two bursts. */
    uint32_t start_us = driver_us(burst, SPI_BYTE_NS) + spi_us(burst, spi_bits_from(burst, 0));
    for (unsigned i = 0; i < burst->size; i++) {
        const uint32_t end_us = spi_us(burst, spi_bits_from(burst, i + 1));
        const uint8_t answer = pawl_spi_wire_exchange(spi->pins, burst->mode, burst->bytes[i]);
        burst->bytes[i] =
            pawl_data_line_was_held(PAWL_ON_SPI, spi->pins, start_us, end_us) ? 0 : answer;
        start_us = end_us;
    }
    interrupt(source);
}

/* ---- The UART ---- */

static uint8_t pop(fifo *from)
{
    const uint8_t oldest = from->entries[0];
    __builtin_memmove(from->entries, from->entries + 1, --from->count);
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
    const uint8_t byte = pop(&io.uart.sent);
    if (io.uart.sent.count) {
        io.due_us[PAWL_SOFT_UART] = due_us + pawl_serial_byte_us(io.uart.baud);
    }
    if (io.uart.wants_room && io.uart.sent.count <= UART_FIFO / 2 + 1) {
        io.uart.wants_room = false;
        interrupt(PAWL_SOFT_UART);
    }
    pawl_serial_wire_write(io.uart.pins[PAWL_TX], io.uart.baud, byte);
}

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
    io.uart.received.entries[io.uart.received.count++] = byte;
    plan(UART_SILENCE, (SILENCE_BITS * 1000000 + io.uart.baud - 1) / io.uart.baud);
    if (io.uart.received.count >= UART_THRESHOLD) {
        interrupt(PAWL_SOFT_UART);
    }
}

static uint32_t take_byte(void)
{
    if (io.uart.received.count) {
        return pop(&io.uart.received) | PAWL_UART_HAS_BYTE;
    }
    const bool has_lost = io.uart.has_lost;
    io.uart.has_lost = false;
    io.due_us[UART_SILENCE] = 0;
    return has_lost ? PAWL_UART_HAS_LOST : 0;
}

/* ---- The console's input. The interrupt stands in for its UART's. ---- */

static void watch_console(void)
{
    const uint32_t delay_us = pawl_console_half_fifo_us();
    if (delay_us && !io.due_us[CONSOLE_INPUT]) {
        plan(CONSOLE_INPUT, delay_us);
    }
}

void pawl_soft_io_limit_console(uint32_t baud)
{
    pawl_console_limit(baud, watch_console);
}

static void receive_on_console(void)
{
    if (pawl_console_fill_fifo()) {
        pawl_harness_pend_io();
    }
    watch_console();
}

/* ---- Storage ---- */

/* The interrupt shows when handlers run again, which between two pages of a write they do not. */
static uint32_t poll_storage(void)
{
    const uint32_t left_us = pawl_storage_chip_poll();
    if (!left_us && pawl_console_end_stall()) {
        pawl_harness_pend_io();
    }
    return left_us;
}

/* ---- The drivers' calls ---- */

static uint32_t take_source(void)
{
    pawl_console_empty_fifo();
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
        run_spi(source, burst);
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
        return take_byte();
    case PAWL_SOFT_UART_PUT:
        return put_byte((uint8_t)request.value);
    case PAWL_SOFT_UART_PEND:
        interrupt(PAWL_SOFT_UART);
        break;
    case PAWL_SOFT_STORAGE_FIT:
        pawl_storage_chip_fit();
        pawl_console_expect_stalls();
        break;
    case PAWL_SOFT_STORAGE_POLL:
        return poll_storage();
    case PAWL_SOFT_STORAGE_ERASE:
        pawl_console_begin_stall();
        pawl_storage_chip_erase(request.value);
        break;
    case PAWL_SOFT_STORAGE_PROGRAM:
        pawl_console_begin_stall();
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
    } else if (source == CONSOLE_INPUT) {
        receive_on_console();
    } else if (source == UART_SILENCE) {
        interrupt(PAWL_SOFT_UART);
    } else {
        finish_byte(due_us);
    }
}

uint64_t pawl_soft_io_serve(void)
{
    uint64_t next_us = pawl_parts_serve();
    for (unsigned source = 0; source < TIMERS; source++) {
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
    pawl_console_empty_fifo();
}

void pawl_soft_io_shift_clock(uint64_t by_us)
{
    for (unsigned source = 0; source < TIMERS; source++) {
        io.due_us[source] += io.due_us[source] ? by_us : 0;
    }
    pawl_console_shift_clock(by_us);
    pawl_parts_shift_clock(by_us);
}
