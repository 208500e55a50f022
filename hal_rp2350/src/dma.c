/* DMA between memory and to or from the console's UART. */
#include "chip.h"
#include "hooks.h"

#include <pawl/driver/claim.h>
#include <pawl/driver/wait.h>

typedef volatile struct {
    dma_channel_registers channels[PAWL_DMA_CHANNEL_COUNT];
    uint32_t raised, enabled, forced, status;
    uint32_t unused[21];
    uint32_t abort;
} dma_registers;
_Static_assert(offsetof(dma_registers, abort) == 0x464, "CHAN_ABORT");

#define DMA ((dma_registers *)0x50000000)

#define BUS_ERROR (1U << 31)

enum {
    CHANNEL_ON = 1,
    BY_WORDS = 2 << 2,
    ADVANCE_SOURCE = 1 << 4,
    ADVANCE_DESTINATION = 1 << 6,
    CHAIN_SHIFT = 13,
    REQUEST_SHIFT = 17,
    PACED_BY_TRANSMITTER = (28 + 2 * CONSOLE_UART) << REQUEST_SHIFT,
    PACED_BY_RECEIVER = (29 + 2 * CONSOLE_UART) << REQUEST_SHIFT,
    UNPACED = 63 << REQUEST_SHIFT,
};

typedef enum { IDLE, COPYING, WRITING, READING } dma_job;

struct pawl_dma {
    pawl_watched_queue waiter; /* Of one at most. */
    pawl_claim claim;
    dma_job job;
    uintptr_t first_address; /* In the memory that the job walks through. */
    size_t moved;
};

static pawl_dma channels[PAWL_DMA_CHANNEL_COUNT];

static unsigned number_of(const pawl_dma *dma)
{
    return (unsigned)(dma - channels);
}

static dma_channel_registers *registers_of(const pawl_dma *dma)
{
    return &DMA->channels[number_of(dma)];
}

pawl_dma *pawl_dma_claim(unsigned number, const pawl_site *site)
{
    if (number >= PAWL_DMA_CHANNEL_COUNT) {
        pawl_fail(PAWL_FAULT_MISUSE, "DMA channels run from 0 to 15", site, NULL);
    }
    pawl_claim_take(&channels[number].claim, "this DMA channel is already claimed", site);
    return &channels[number];
}

size_t pawl_dma_moved(const pawl_dma *dma)
{
    return dma->moved;
}

static void lend_uart(dma_job job, dma_channel_registers *borrower)
{
    if (job != COPYING) {
        pawl_uart_driver_lend(job == READING ? PAWL_UART_RECEIVE : PAWL_UART_TRANSMIT, borrower);
    }
}

/* The channel has stopped. Its address tells how far it got, which its count may not after an
   abort. */
static void end_job(pawl_dma *dma)
{
    dma_channel_registers *channel = registers_of(dma);
    CLEAR_BITS(DMA->enabled, 1U << number_of(dma));
    DMA->raised = 1U << number_of(dma);
    __asm__ volatile("dmb" ::: "memory");
    if (channel->control & BUS_ERROR) {
        pawl_fail(PAWL_FAULT_CRASH, "DMA was given memory that it may not touch", NULL, NULL);
    }
    dma->moved = (dma->job == WRITING ? channel->from : channel->to) - dma->first_address;
    lend_uart(dma->job, NULL);
    dma->job = IDLE;
}

static void abort_if_abandoned(pawl_watched_queue *waiter)
{
    pawl_dma *dma = (pawl_dma *)waiter;
    if (dma->job == IDLE || waiter->queue.first) {
        return;
    }
    dma_channel_registers *channel = registers_of(dma);
    CLEAR_BITS(channel->control, CHANNEL_ON); /* Erratum E5: or it may start again. */
    DMA->abort = 1U << number_of(dma);
    while (DMA->abort || channel->control & DMA_BUSY) {
    }
    pawl_hook_dma_aborted(channel);
    end_job(dma);
}

static void begin(pawl_waiter *waiter, pawl_dma *dma, const void *memory)
{
    PAWL_REQUIRE(dma && dma->claim.taken, "this DMA channel is not claimed; see pawl_dma_channel");
    pawl_require_lasting(memory);
    pawl_wait_begin(waiter);
    abort_if_abandoned(&dma->waiter);
    if (dma->job != IDLE) {
        pawl_fail(PAWL_FAULT_MISUSE, "this DMA channel is busy with another transfer", NULL, NULL);
    }
    waiter->amount = 0;
    dma->first_address = (uintptr_t)memory;
    dma->moved = 0;
}

static pawl_status run(pawl_waiter *waiter, pawl_dma *dma, dma_job job, volatile void *to,
                       const volatile void *from, size_t count, uint32_t control)
{
    if (count == 0) {
        return PAWL_DONE;
    }
    dma_channel_registers *channel = registers_of(dma);
    dma->job = job;
    lend_uart(job, channel);
    channel->from = (uintptr_t)from;
    channel->to = (uintptr_t)to;
    channel->count = count;
    SET_BITS(DMA->enabled, 1U << number_of(dma));
    __asm__ volatile("dmb" ::: "memory");
    /* A channel that is chained to itself starts no other. */
    channel->control_and_start = control | number_of(dma) << CHAIN_SHIFT | CHANNEL_ON;
    pawl_hook_dma_started(job == READING ? NULL : channel,
                          job == WRITING ? (const void *)from : NULL, count);
    return pawl_park_watched(&dma->waiter, waiter, abort_if_abandoned);
}

pawl_status pawl_dma_copy_start(pawl_waiter *waiter, pawl_dma *dma, void *to, const void *from,
                                size_t size)
{
    pawl_require_lasting(from);
    begin(waiter, dma, to);
    const bool by_words = ((uintptr_t)to | (uintptr_t)from | size) % 4 == 0;
    return run(waiter, dma, COPYING, to, from, by_words ? size / 4 : size,
               UNPACED | ADVANCE_SOURCE | ADVANCE_DESTINATION | (by_words ? BY_WORDS : 0));
}

static void require_claimed(const pawl_uart *uart)
{
    PAWL_REQUIRE(uart, "this UART is not claimed; see pawl_uart_console");
    PAWL_REQUIRE(pawl_uart_is_console(uart), "DMA serves the console's UART alone");
}

pawl_status pawl_dma_uart_write_start(pawl_waiter *waiter, pawl_dma *dma, pawl_uart *uart,
                                      const void *data, size_t size)
{
    require_claimed(uart);
    begin(waiter, dma, data);
    return run(waiter, dma, WRITING, &UART(CONSOLE_UART)->data, data, size,
               PACED_BY_TRANSMITTER | ADVANCE_SOURCE);
}

pawl_status pawl_dma_uart_read_start(pawl_waiter *waiter, pawl_dma *dma, pawl_uart *uart,
                                     void *buffer, size_t size)
{
    require_claimed(uart);
    begin(waiter, dma, buffer);
    uint8_t *bytes = buffer;
    dma->moved = pawl_uart_driver_take_kept(bytes, size);
    return run(waiter, dma, READING, bytes + dma->moved, &UART(CONSOLE_UART)->data,
               size - dma->moved, PACED_BY_RECEIVER | ADVANCE_DESTINATION);
}

/* A wake may cancel another channel's transfer, so it reads the status afresh after each. */
void pawl_dma_interrupt(void)
{
    pawl_port_mask();
    for (uint32_t done; (done = DMA->status); pawl_admit_interrupts()) {
        pawl_dma *dma = &channels[__builtin_ctz(done)];
        end_job(dma);
        pawl_waiter *waiter = pawl_queue_pop(&dma->waiter.queue);
        if (waiter) {
            pawl_wake(waiter);
        }
    }
    pawl_port_unmask();
}
