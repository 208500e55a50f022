/* The drivers of <pawl/harness/soft_io.h>. They run in the firmware. */
#include <pawl/harness/soft_io.h>
#include <pawl/storage.h>

/* By pointer, so that firmware links only what it uses. */
static void (*handlers[PAWL_SOFT_SOURCES])(unsigned source);
static pawl_burst *bursts[PAWL_SOFT_ADC];

static uint32_t call_with(pawl_soft_operation operation, unsigned source, uint32_t value,
                          const void *data, size_t size)
{
    return pawl_soft_io_call(
        (pawl_soft_request){(uint8_t)operation, (uint8_t)source, (uint16_t)size, value},
        (void *)data);
}

static uint32_t call(pawl_soft_operation operation, unsigned source, uint32_t value)
{
    return call_with(operation, source, value, NULL, 0);
}

void pawl_soft_io_interrupt(void)
{
    for (uint32_t taken; (taken = call(PAWL_SOFT_TAKE_SOURCE, 0, 0));) {
        handlers[taken - 1](taken - 1);
    }
}

/* ---- The buses ---- */

static void run(unsigned source, pawl_burst *burst)
{
    bursts[source] = burst;
    call_with(PAWL_SOFT_RUN, source, 0, burst, sizeof *burst);
}

static pawl_io_result collect(unsigned source)
{
    return (pawl_io_result)call_with(PAWL_SOFT_COLLECT, source, 0, bursts[source]->bytes,
                                     bursts[source]->size);
}

static void finish_i2c(unsigned source)
{
    pawl_i2c_done(source - PAWL_SOFT_I2C, collect(source));
}

void pawl_port_i2c_start(unsigned unit, unsigned sda, unsigned scl)
{
    handlers[PAWL_SOFT_I2C + unit] = finish_i2c;
    call(PAWL_SOFT_CONNECT, PAWL_SOFT_I2C + unit, sda | scl << 8);
}

void pawl_port_i2c_run(unsigned unit, pawl_burst *burst)
{
    run(PAWL_SOFT_I2C + unit, burst);
}

static void finish_spi(unsigned source)
{
    collect(source);
    pawl_spi_done(source - PAWL_SOFT_SPI);
}

void pawl_port_spi_start(unsigned unit, unsigned sck, unsigned mosi, unsigned miso)
{
    handlers[PAWL_SOFT_SPI + unit] = finish_spi;
    call(PAWL_SOFT_CONNECT, PAWL_SOFT_SPI + unit, sck | mosi << 8 | miso << 16);
}

/* Each burst brings its own mode and rate. */
void pawl_port_spi_prepare(unsigned unit PAWL_UNUSED, const pawl_burst *burst PAWL_UNUSED)
{
}

void pawl_port_spi_run(unsigned unit, pawl_burst *burst)
{
    run(PAWL_SOFT_SPI + unit, burst);
}

/* ---- The ADC and PWM ---- */

static void finish_conversion(unsigned source)
{
    pawl_adc_done((uint16_t)call(PAWL_SOFT_COLLECT, source, 0));
}

void pawl_port_adc_connect(unsigned pin PAWL_UNUSED)
{
    handlers[PAWL_SOFT_ADC] = finish_conversion;
}

void pawl_port_adc_run(unsigned pin)
{
    call(PAWL_SOFT_RUN, PAWL_SOFT_ADC, pin);
}

void pawl_port_pwm_set(unsigned pin, pawl_pwm_timing timing, uint32_t high_counts)
{
    call_with(PAWL_SOFT_PWM, pin, high_counts, &timing, sizeof timing);
}

/* ---- The UART ---- */

static void serve_uart(unsigned source PAWL_UNUSED)
{
    pawl_uart1_interrupt();
}

void pawl_port_uart1_start(unsigned tx, unsigned rx, uint32_t baud)
{
    handlers[PAWL_SOFT_UART] = serve_uart;
    call(PAWL_SOFT_CONNECT, PAWL_SOFT_UART, tx | rx << 8);
    call(PAWL_SOFT_UART_BAUD, 0, baud);
}

unsigned pawl_port_uart1_take(void)
{
    return call(PAWL_SOFT_UART_TAKE, 0, 0);
}

bool pawl_port_uart1_put(uint8_t byte)
{
    return call(PAWL_SOFT_UART_PUT, 0, byte);
}

void pawl_port_uart1_pend(void)
{
    call(PAWL_SOFT_UART_PEND, 0, 0);
}

/* ---- Storage ---- */

void pawl_port_storage_start(void)
{
    call(PAWL_SOFT_STORAGE_FIT, 0, 0);
}

void pawl_port_storage_read(uint32_t offset, void *buffer, size_t size)
{
    for (size_t done = 0; done < size; done += PAWL_SOFT_DATA_MAX) {
        call_with(PAWL_SOFT_STORAGE_READ, 0, offset + (uint32_t)done, (uint8_t *)buffer + done,
                  (size_t)pawl_min_us(size - done, PAWL_SOFT_DATA_MAX));
    }
}

/* It adds what the RP2350's driver takes for so many bytes, with their check, on its model. */
static void await_flash(size_t size)
{
    enum { JOB_US = 18, BYTE_NS = 313 };
    for (uint32_t left_us; (left_us = call(PAWL_SOFT_STORAGE_POLL, 0, 0));) {
        pawl_work(pawl_us(left_us + JOB_US + size * BYTE_NS / 1000));
    }
}

void pawl_port_storage_program(uint32_t offset, const void *data, size_t size)
{
    call_with(PAWL_SOFT_STORAGE_PROGRAM, 0, offset, data, size);
    await_flash(size);
}

void pawl_port_storage_erase(uint32_t offset)
{
    call(PAWL_SOFT_STORAGE_ERASE, 0, offset);
    await_flash(0);
}
