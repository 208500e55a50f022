/* What the core needs from a chip for buses, PWM, the ADC, a second UART and storage. A port may
   leave out any that firmware does not use. The core has checked the arguments.

   A driver never sees a task or its buffers. The core hands it one burst at a time and waits for
   that to end, so cancelling is no concern of a driver's. Its interrupts run at
   PAWL_IRQ_PRIORITY_MAX. */
#pragma once

#include <pawl/io.h>
#include <pawl/port/port.h>

/* Behind the port's header, which may have a map of its own. */
#include <pawl/port/pin_map.h>

PAWL_BEGIN_DECLS

enum { PAWL_BURST_MAX = 32 };

/* A part of a transfer. It is the driver's until that says it is done. */
typedef struct {
    uint32_t hz;
    uint32_t stretch_limit_us; /* I2C */
    uint8_t address;           /* I2C */
    uint8_t mode;              /* SPI */
    uint8_t is_first, is_last;
    uint8_t size;
    uint8_t write_size; /* I2C writes so many, and reads the rest. SPI exchanges all. */
    uint8_t unused[2];
    uint8_t bytes[PAWL_BURST_MAX]; /* What is read takes its place here. */
} pawl_burst;

/* ---- I2C. A transfer has a START before its first burst, a repeated START where it turns from
   writing to reading, and a STOP behind its last burst or a failure. That last one may be empty. */

void pawl_port_i2c_start(unsigned unit, unsigned sda, unsigned scl);
void pawl_port_i2c_run(unsigned unit, pawl_burst *burst); /* Called masked. */
void pawl_i2c_done(unsigned unit, pawl_io_result result);

/* A controller cannot time a stretched clock, but only a batch of a burst's bytes. */
enum { PAWL_I2C_BATCH_MAX = 16 };

static inline unsigned pawl_i2c_batch_end(const pawl_burst *burst, unsigned start)
{
    return burst->size - start < PAWL_I2C_BATCH_MAX ? burst->size : start + PAWL_I2C_BATCH_MAX;
}

/* One that takes longer is PAWL_IO_STUCK. It allows for two addresses with their START and STOP,
   at nine bits to a byte, and twice over for slow edges. */
static inline uint32_t pawl_i2c_batch_limit_us(const pawl_burst *burst, unsigned start)
{
    const uint32_t bytes = pawl_i2c_batch_end(burst, start) - start + 3;
    return 2 * bytes * 9 * 1000000 / burst->hz + burst->stretch_limit_us;
}

/* ---- SPI. The core drives the chip select. ---- */

void pawl_port_spi_start(unsigned unit, unsigned sck, unsigned mosi, unsigned miso);
/* Both are called masked. The first comes before the chip select falls, with the first burst, and
   puts the clock to rest at its mode's level. */
void pawl_port_spi_prepare(unsigned unit, const pawl_burst *burst);
void pawl_port_spi_run(unsigned unit, pawl_burst *burst);
void pawl_spi_done(unsigned unit);

/* ---- The ADC ---- */

void pawl_port_adc_connect(unsigned pin);
void pawl_port_adc_run(unsigned pin); /* Called masked. */
void pawl_adc_done(uint16_t sample);

/* ---- PWM, called masked. The first call for a pin connects it. ---- */

void pawl_port_pwm_set(unsigned pin, pawl_pwm_timing timing, uint32_t high_counts);

/* ---- The second UART, at 8N1. All but the first are called masked. ---- */

enum { PAWL_UART_HAS_BYTE = 1 << 8, PAWL_UART_HAS_LOST = 1 << 9 };

void pawl_port_uart1_start(unsigned tx, unsigned rx, uint32_t baud);
/* Gives a byte with the first flag, or the second for a loss; 0 if there is no more. */
unsigned pawl_port_uart1_take(void);
/* If it returns false, the interrupt comes once there is room. */
bool pawl_port_uart1_put(uint8_t byte);
void pawl_port_uart1_pend(void);
/* The port's handler calls this for input, for room, and once it is pended. */
void pawl_uart1_interrupt(void);

/* ---- Storage. The last two are called masked, and return once the flash is ready again. ---- */

void pawl_port_storage_start(void);
void pawl_port_storage_read(uint32_t offset, void *buffer, size_t size);
void pawl_port_storage_program(uint32_t offset, const void *data, size_t size); /* In one page. */
void pawl_port_storage_erase(uint32_t offset);

PAWL_END_DECLS
