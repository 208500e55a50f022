/* Which peripheral lies behind which pin. It is the RP2350's map, on every target that stands in
   for one, so that firmware which passes there finds its pins on the board. The port of another
   chip defines PAWL_PORT_HAS_PIN_MAP in <pawl_port.h>, and all of this with it. */
#pragma once

#include <pawl/detail/compiler.h>

#include <stdbool.h>
#include <stdint.h>

PAWL_BEGIN_DECLS

/* A counter that runs through `period` counts, each of `divider` sixteenths of a clock cycle. */
typedef struct {
    uint16_t divider, period;
} pawl_pwm_timing;

/* A bit takes their product in clock cycles. */
typedef struct {
    uint16_t prescaler, divider;
} pawl_spi_timing;

#ifndef PAWL_PORT_HAS_PIN_MAP
#define PAWL_PORT_HAS_PIN_MAP

enum { PAWL_I2C_UNITS = 2, PAWL_SPI_UNITS = 2, PAWL_PWM_CHANNELS = 16 };
enum { PAWL_PWM_CLOCK_HZ = 150000000, PAWL_FIRST_ANALOG_PIN = 26 };
enum { PAWL_BUS_CLOCK_HZ = 150000000 };

/* Any faster, and the driver's handler would leave tasks little time or none. */
enum { PAWL_SPI_SUSTAINED_HZ = 12500000 };

#define PAWL_I2C_PINS                                                                              \
    "I2C0 has SDA on 0, 4, 8, ... and SCL on 1, 5, 9, ...; I2C1 the two above each"
#define PAWL_SPI_PINS                                                                              \
    "SPI0 has SCK on 2, 6, 18, 22, MOSI on 3, 7, 19, 23 and MISO on 0, 4, 16, 20; SPI1 those "     \
    "plus 8"
#define PAWL_UART1_PINS "the second UART has TX on 4, 8, 20, 24 and RX on 5, 9, 21, 25"
#define PAWL_ANALOG_PINS "the analog pins are 26 to 29"

/* These give the controller, or -1. */
static inline int pawl_i2c_unit(unsigned sda, unsigned scl)
{
    return sda % 2 == 0 && scl % 4 == sda % 4 + 1 ? (int)(sda / 2 % 2) : -1;
}

static inline int pawl_spi_unit(unsigned sck, unsigned mosi, unsigned miso)
{
    const bool is_one_unit = !(((sck ^ mosi) | (sck ^ miso)) & 8);
    return sck % 4 == 2 && mosi % 4 == 3 && miso % 4 == 0 && is_one_unit ? (int)(sck / 8 % 2) : -1;
}

static inline bool pawl_uart1_has_pins(unsigned tx, unsigned rx)
{
    return (tx % 16 == 4 || tx % 16 == 8) && (rx % 16 == 5 || rx % 16 == 9);
}

static inline bool pawl_adc_has_pin(unsigned pin)
{
    return pin >= PAWL_FIRST_ANALOG_PIN;
}

/* Channels 2n and 2n + 1 share a counter. */
static inline unsigned pawl_pwm_channel(unsigned pin)
{
    return pin % PAWL_PWM_CHANNELS;
}

/* For each bit, so as not to exceed the rate. */
static inline uint32_t pawl_bus_cycles_for(uint32_t hz)
{
    return (PAWL_BUS_CLOCK_HZ + hz - 1) / hz;
}

/* The prescaler is even, and the divider at most 256. */
static inline pawl_spi_timing pawl_spi_timing_for(uint32_t hz)
{
    const uint32_t most_hz = PAWL_SPI_SUSTAINED_HZ;
    const uint32_t cycles = pawl_bus_cycles_for(hz < most_hz ? hz : most_hz);
    const uint32_t prescaler = 2 * ((cycles + 511) / 512);
    const pawl_spi_timing timing = {(uint16_t)prescaler,
                                    (uint16_t)((cycles + prescaler - 1) / prescaler)};
    return timing;
}

/* The finest that gives the rate. */
static inline pawl_pwm_timing pawl_pwm_timing_for(uint32_t hz)
{
    const uint32_t sixteenths = 16U * PAWL_PWM_CLOCK_HZ / hz;
    const uint32_t least = (sixteenths + UINT16_MAX - 1) / UINT16_MAX;
    const uint32_t divider = least < 16 ? 16 : least;
    const pawl_pwm_timing timing = {(uint16_t)divider,
                                    (uint16_t)((sixteenths + divider / 2) / divider)};
    return timing;
}

#endif

PAWL_END_DECLS
