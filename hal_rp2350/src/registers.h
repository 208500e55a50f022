/* The RP2350's registers, as far as Pawl uses them. A driver keeps its own fields to itself. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* One store to these aliases changes only the bits written as 1, so it cannot race with a handler.
   SIO and the USB controller's RAM have none. */
#define ALIAS(reg, offset) (*(volatile uint32_t *)((uintptr_t)(&(reg)) + (offset)))
#define TOGGLE_BITS(reg, bits) (ALIAS(reg, 0x1000) = (bits))
#define SET_BITS(reg, bits) (ALIAS(reg, 0x2000) = (bits))
#define CLEAR_BITS(reg, bits) (ALIAS(reg, 0x3000) = (bits))
#define WRITE_FIELD(reg, field, value) TOGGLE_BITS(reg, ((reg) ^ (value)) & (field))

enum { SYSTEM_HZ = 150000000, CYCLES_PER_US = SYSTEM_HZ / 1000000 };

enum { IRQ_TIMER = 0, IRQ_TIMER1 = 4, IRQ_DMA = 10, IRQ_USB = 14, IRQ_PINS = 21, IRQ_UART0 = 33 };
enum { IRQ_SPI0 = 31, IRQ_ADC = 35, IRQ_I2C0 = 36 };

typedef enum {
    BLOCK_ADC = 1 << 0,
    BLOCK_DMA = 1 << 2,
    BLOCK_I2C0 = 1 << 4,
    BLOCK_IO_BANK0 = 1 << 6,
    BLOCK_PADS_BANK0 = 1 << 9,
    BLOCK_PLL_SYS = 1 << 14,
    BLOCK_PLL_USB = 1 << 15,
    BLOCK_PWM = 1 << 16,
    BLOCK_SPI0 = 1 << 18,
    BLOCK_SYSCFG = 1 << 20,
    BLOCK_TIMER0 = 1 << 23,
    BLOCK_TIMER1 = 1 << 24,
    BLOCK_UART0 = 1 << 26,
    BLOCK_USB = 1 << 28,
} reset_block;

typedef volatile struct {
    uint32_t write_high, write_low, latched_high, latched_low;
    uint32_t alarm[4], armed;
    uint32_t raw_high, raw_low;
    uint32_t debug_pause, pause, locked, source;
    uint32_t raised, enabled, forced, status;
} timer_registers;
_Static_assert(offsetof(timer_registers, raised) == 0x3C, "INTR");

#define TIMER ((timer_registers *)0x400B0000)
#define CYCLE_COUNTER ((timer_registers *)0x400B8000)

typedef volatile struct {
    struct {
        uint32_t status, control;
    } pins[48];
    uint32_t summaries[44];
    uint32_t raised[6], enabled[6], forced[6], status[6]; /* The last three are core 0's. */
} io_bank_registers;
_Static_assert(offsetof(io_bank_registers, raised) == 0x230, "INTR");

typedef volatile struct {
    uint32_t cpu_id, in, unused[2];
    struct {
        uint32_t value, high_pins;
    } out, out_set, out_clear, out_toggle, drive, drive_set, drive_clear;
} sio_registers;
_Static_assert(offsetof(sio_registers, drive_clear) == 0x40, "GPIO_OE_CLR");

#define IO_BANK ((io_bank_registers *)0x40028000)
#define PADS ((volatile uint32_t *)0x40038004)
#define SIO ((sio_registers *)0xD0000000)

enum {
    FUNCTION_FIELD = 0x1F,
    FUNCTION_SPI = 1,
    FUNCTION_UART,
    FUNCTION_I2C,
    FUNCTION_PWM,
    FUNCTION_SIO
};

enum {
    PAD_SCHMITT = 1 << 1,
    PAD_PULL_DOWN = 1 << 2,
    PAD_PULL_UP = 1 << 3,
    PAD_4_MA = 1 << 4,
    PAD_INPUT = 1 << 6,
    PAD_OUTPUT_OFF = 1 << 7,
    PAD_ISOLATED = 1 << 8,
};

typedef volatile struct {
    uint32_t data, errors, unused[4];
    uint32_t flags, unused_too[2];
    uint32_t divisor, divisor_fraction, format, control, fifo_levels;
    uint32_t enabled, raised, status, acknowledge, dma;
} uart_registers;
_Static_assert(offsetof(uart_registers, dma) == 0x48, "UARTDMACR");

#define UART(index) ((uart_registers *)(0x40070000 + 0x8000 * (index)))

enum {
    UART_BUSY = 1 << 3,
    UART_RECEIVE_EMPTY = 1 << 4,
    UART_TRANSMIT_FULL = 1 << 5,
    UART_RECEIVE_FULL = 1 << 6,

    UART_ON = 1 << 0,
    UART_LOOPBACK = 1 << 7,
    UART_TRANSMITS = 1 << 8,
    UART_RECEIVES = 1 << 9,

    UART_DAMAGED = 7 << 8,  /* Framing, parity or a break. */
    UART_OVERRUN = 1 << 11, /* This byte is sound, but others were lost. */

    UART_HAS_OVERRUN = 1 << 3, /* In `errors`, until any store there. */

    /* Bytes below the FIFO's threshold raise only the timeout. */
    UART_ON_INPUT = 1 << 4 | 1 << 6,
    UART_ON_ROOM = 1 << 5,
};

typedef volatile struct {
    uint32_t from, to, count, control_and_start, control, other_views[11];
} dma_channel_registers;
_Static_assert(sizeof(dma_channel_registers) == 0x40, "a channel");

/* Of a pin's control register. */
enum { OVERRIDE_FIELDS = 0xF << 12, FORCE_LOW = 3 << 14 | 2 << 12, FORCE_HIGH = 3 << 14 | 3 << 12 };

enum { DMA_BUSY = 1 << 26 };
