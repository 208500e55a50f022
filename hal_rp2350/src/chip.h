/* What the RP2350's drivers share. They are the same in both kinds of image: the firmware alone,
   and the firmware under the harness. Each kind has a folder, with its "hooks.h". */
#pragma once

#include "registers.h"

#include <pawl/port/port.h>
#include <pawl_rp2350.h>

/* Takes at least that long, and needs no running timer. */
static inline void pawl_spin_cycles(uint32_t cycles)
{
    __asm__ volatile("1: subs %0, #2\n\tbcs 1b" : "+r"(cycles) : : "cc", "memory");
}

/* ---- boot.c, clocks.c ---- */

/* Starts the clocks, and puts the timer, the pins and DMA in their first state. */
void pawl_chip_start(void);

/* Resets the blocks, whose clocks must be running, and waits until they are ready. */
void pawl_chip_restart(uint32_t blocks);

void pawl_clocks_start(void);
void pawl_clocks_start_adc(void);

/* The boot ROM's, by its two letters. */
void *pawl_rom_function(char first, char second);

/* ---- timer.c ---- */

/* An alarm's number is also its interrupt's. The harness links no I2C driver, and uses 1 and 2. */
enum { FIRMWARE_ALARM = 0, FIRST_I2C_ALARM = 2 };

void pawl_timer_start(void);

/* Leaves TIMER1 paused, and set to count cycles. */
void pawl_timer_prepare_cycle_counter(void);

/* The interrupt comes no later than that time, and at once if it has passed. */
void pawl_timer_arm(unsigned alarm, uint64_t time_us);
void pawl_timer_disarm(unsigned alarm);

/* The deadline that the firmware's alarm is set for, or PAWL_NEVER_US. */
uint64_t pawl_timer_alarm_us(void);
void pawl_timer_interrupt(void);

/* ---- gpio.c ---- */

/* Gives a pin to a function, with the pad in working order. */
void pawl_pin_connect(unsigned pin, unsigned function, pawl_pull pull);
unsigned pawl_pin_listened_edges(unsigned pin);
void pawl_pins_interrupt(void);

/* ---- uart.c: the console's UART. Call these masked. ---- */

enum { WIRE_TRANSMIT_PIN = 0, WIRE_RECEIVE_PIN = 1 };

/* Any UART, at 8N1, with these bits of its control register. */
void pawl_uart_configure(unsigned index, uint32_t baud, uint32_t control);

/* The same, both ways, on those pins. */
void pawl_uart_configure_pins(unsigned index, uint32_t baud, unsigned tx, unsigned rx);

/* UART0 at 115200 baud, on its usual pins. */
void pawl_uart_configure_wire(void);

/* The console's UART is configured. From now on its input is kept. */
void pawl_uart_driver_start(void);

/* As those of <pawl/port/port.h>. */
bool pawl_uart_driver_get(uint8_t *byte);
bool pawl_uart_driver_put(uint8_t byte);
void pawl_uart_driver_listen(pawl_uart_direction direction);
void pawl_uart_driver_interrupt(void);

/* Takes up to `size` bytes that have already left the FIFO, and returns how many. */
size_t pawl_uart_driver_take_kept(uint8_t *bytes, size_t size);

/* Leaves one direction to a DMA channel, or with null takes it back. */
void pawl_uart_driver_lend(pawl_uart_direction direction, dma_channel_registers *channel);

/* ---- dma.c ---- */

void pawl_dma_interrupt(void);

/* ---- The drivers of <pawl/port/peripherals.h>, which only firmware that runs alone has ---- */

void pawl_i2c0_interrupt(void);
void pawl_i2c1_interrupt(void);
void pawl_spi0_interrupt(void);
void pawl_spi1_interrupt(void);
void pawl_adc_interrupt(void);
void pawl_second_uart_interrupt(void);

/* ---- usb_serial.c: the serial port over USB. Call these masked, or from its interrupt. ---- */

void pawl_usb_start(void);

/* Does all that the controller has asked for. */
void pawl_usb_poll(void);

/* Whether a terminal has the port open. Output is held until one does. */
bool pawl_usb_is_open(void);
bool pawl_usb_has_input(void);
bool pawl_usb_has_room(void);
bool pawl_usb_get(uint8_t *byte);

/* Put needs room, and only queues. Flush starts sending, and is true if the queue is empty. */
void pawl_usb_put(uint8_t byte);
bool pawl_usb_flush(void);
