/* What only the RP2350 has. Firmware that includes this builds for no other target. */
#pragma once

#include <pawl/clock.h>
#include <pawl/uart.h>

PAWL_BEGIN_DECLS

/* ---- DMA ----

   A channel has one owner, and runs one transfer at a time. Memory must last until the await is
   over. Cancelling the await stops the transfer before anything else runs, so the memory is free at
   once; pawl_dma_moved tells how far it had got. */

enum { PAWL_DMA_CHANNEL_COUNT = 16 };

typedef struct pawl_dma pawl_dma;

/* Claims a channel. */
#define pawl_dma_channel(number) pawl_dma_claim(number, PAWL_CALLER("pawl_dma_channel"))

/* Awaitable: copies as memcpy does, by words where the alignment allows. */
#define pawl_dma_copy(dma, to, from, size) pawl_dma_copy_start(PAWL_WAITER, dma, to, from, size)

/* Awaitable: as pawl_uart_write and pawl_uart_read, but on the wire alone and never over USB. Each
   direction takes one such transfer at a time, and holds other reads or writes back meanwhile. */
#define pawl_dma_uart_write(dma, uart, data, size)                                                 \
    pawl_dma_uart_write_start(PAWL_WAITER, dma, uart, data, size)
#define pawl_dma_uart_read(dma, uart, buffer, size)                                                \
    pawl_dma_uart_read_start(PAWL_WAITER, dma, uart, buffer, size)

/* The bytes that the channel's latest transfer moved, once it is over or cancelled. */
size_t pawl_dma_moved(const pawl_dma *dma);

pawl_dma *pawl_dma_claim(unsigned number, const pawl_site *site);
pawl_status pawl_dma_copy_start(pawl_waiter *waiter, pawl_dma *dma, void *to, const void *from,
                                size_t size);
pawl_status pawl_dma_uart_write_start(pawl_waiter *waiter, pawl_dma *dma, pawl_uart *uart,
                                      const void *data, size_t size);
pawl_status pawl_dma_uart_read_start(pawl_waiter *waiter, pawl_dma *dma, pawl_uart *uart,
                                     void *buffer, size_t size);

/* ---- A second clock ---- */

/* Claims TIMER1, gives its interrupt a priority as in pawl_irq_attach, and returns a clock of the
   processor's cycles that runs only while used. */
pawl_clock pawl_rp2350_cycle_clock(unsigned priority);

/* ---- The rest: safe in handlers ---- */

/* How often the UART has lost input: to a full buffer, or to a framing error or a break. */
uint32_t pawl_rp2350_uart_losses(void);

/* Restarts the chip into its boot loader, as the BOOTSEL button does. */
PAWL_NORETURN void pawl_rp2350_enter_boot_loader(void);

PAWL_END_DECLS
