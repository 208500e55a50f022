/* All that changes in the RP2350's peripherals and in the USB host at their cable's far end. It
   holds no pointer and no padding, so memcpy saves and restores it, and its bytes can be hashed.
   The core, its memory and what the cable has yet to carry are not part of it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    PIN_COUNT = 30,
    INPUT_CHANGES_MAX = 4,
    DMA_CHANNEL_COUNT = 16,
    FIFO_SIZE_MAX = 32,
    UART_FIFO_SIZE = FIFO_SIZE_MAX,
    USB_MEMORY_SIZE = 4096,
    USB_PIPE_COUNT = 32,
    USB_PACKET_MAX = 64,
};

/* Blocks of one kind have a run of numbers. */
typedef enum {
    EVENT_OUTSIDE, /* For whatever runs the model. */
    EVENT_RESETS_DONE,
    EVENT_CRYSTAL_STABLE,
    EVENT_PLL_LOCK,
    EVENT_ALARM = EVENT_PLL_LOCK + 2,
    EVENT_WATCHDOG = EVENT_ALARM + 2,
    EVENT_INPUT_CHANGE,
    EVENT_UART_SENT = EVENT_INPUT_CHANGE + INPUT_CHANGES_MAX,
    EVENT_UART_TIMEOUT = EVENT_UART_SENT + 2,
    EVENT_WIRE_BYTE = EVENT_UART_TIMEOUT + 2,
    EVENT_DMA_BURST,
    EVENT_USB_TRANSACTION,
    EVENT_USB_TIMEOUT,
    EVENT_PARTS,
    EVENT_I2C,
    EVENT_SPI = EVENT_I2C + 2,
    EVENT_ADC = EVENT_SPI + 2,
    EVENT_PWM,
    EVENT_COUNT,
} event;

#pragma GCC diagnostic push
#pragma GCC diagnostic error "-Wpadded"

typedef struct {
    uint64_t due_ps[EVENT_COUNT]; /* 0 unless it is scheduled. */
    uint32_t count;
    /* The scheduled ones, soonest last. Of equals, the one that was scheduled first fires first. */
    uint8_t order[(EVENT_COUNT + 3) / 8 * 8 + 4];
} events_state;

/* Each block's words, up to the last that the model knows. */
typedef struct {
    uint32_t resets[3], crystal[4], plls[2][4], clocks[34], ticks[18], timers[2][19];
    uint32_t watchdog[11], power_states[3], io_bank[162], pads[31], sio[20];
    uint32_t uarts[2][19], dma[283], usb[39], mpu[12], nmi_masks[2];
    uint32_t i2cs[2][41], spis[2][10], adc[9], pwm[40], boot_ram[64], qspi_pads[7], qmi[14];
} registers_state;

/* In hertz; 0 for a clock that is stopped. */
typedef struct {
    uint64_t ref, sys, peri, usb, adc;
} clock_rates;

typedef struct {
    uint64_t offset;      /* Of its count from the ticks of `hz` since time began. */
    uint32_t hz;          /* 0 while it is paused. */
    uint32_t next_alarms; /* Those that its event is for. */
} timer_state;

typedef struct {
    struct {
        bool is_high, is_output;
        bool is_driven_from_outside, outside_level;
    } pads[PIN_COUNT];
    /* The pads' inputs, and their changes on the way to GPIO_IN and the edge detectors. */
    uint32_t inputs, next_change, changes[INPUT_CHANGES_MAX];
} pins_state;

typedef struct {
    uint16_t count, entries[FIFO_SIZE_MAX]; /* The oldest first. */
} fifo;

typedef struct {
    fifo transmit, receive;
    uint32_t divisor; /* In 64ths, as LCR_H has latched it. */
    uint16_t shifting, has_overrun;
} uart_state;

typedef struct {
    fifo commands, received;
    uint8_t wire[4];  /* A pawl_i2c_wire. */
    uint16_t command; /* The one on the wire, or the last. */
    uint8_t phase, result;
} i2c_state;

typedef struct {
    fifo sent, received;
    uint16_t shifting, is_shifting;
} spi_state;

typedef struct {
    fifo samples;
    uint16_t pin; /* That it converts; or 0. */
} adc_state;

typedef struct {
    uint32_t errors[DMA_CHANNEL_COUNT];
    uint32_t busy; /* This and the next two have a bit for each channel. */
    /* An abort lasts as long as it may: CHAN_ABORT shows it once, and it is over when that has
       read 0. */
    uint32_t flushing, aborting;
} dma_state;

typedef struct {
    uint64_t prepared_ps[USB_PIPE_COUNT]; /* When each buffer control was last written. */
    union {
        uint8_t bytes[USB_MEMORY_SIZE];
        uint32_t words[USB_MEMORY_SIZE / 4];
    } memory;
} usb_controller_state;

/* What the host forgets when the device goes. */
typedef struct {
    uint8_t script, step; /* The script is USB_NO_SCRIPT while there is no device. */
    uint8_t address;
    bool is_open, in_is_data1, out_is_data1;
    struct {
        uint8_t stage;
        bool is_data1;
        uint16_t size;
        uint8_t reply[512];
    } control;
    uint16_t read_size;
    uint8_t read[16 * USB_PACKET_MAX];
} usb_host_state;

typedef struct {
    /* If it is paced, UART0 sends a byte in this time, whatever its divisor. It may be 0. */
    uint64_t paced_byte_ps;
    bool is_paced;
    bool has_wire;
    uint8_t first_usb_script, second_usb_script;
    uint8_t unused[4];
} cable_state;

typedef struct {
    uint64_t now_ps;
    uint64_t past_seconds; /* Taken off all times, so that picoseconds never run out. */
    uint64_t irq_levels;
    uint64_t cycle_hz; /* The core's. */
    uint64_t cycle_ps; /* Rounded down. */
    clock_rates rates;
    events_state events;
    timer_state timers[2];
    usb_controller_state usb;
    registers_state registers;
    pins_state pins;
    uart_state uarts[2];
    i2c_state i2cs[2];
    spi_state spis[2];
    adc_state adc;
    struct {
        uint32_t counts, divider;
    } pwm[PIN_COUNT]; /* As the parts know it. */
    struct {
        uint32_t phase;
    } flash;
    dma_state dma;
    usb_host_state usb_host;
    cable_state cable;
} rp2350_state;

#pragma GCC diagnostic pop

extern rp2350_state chip;
