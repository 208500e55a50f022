/* DMA in memory and on the console. It runs under the harness and alone, with the same input. */
#include <pawl/pawl.h>
#include <pawl_rp2350.h>

#include <string.h>

static const char text[] = "The quick brown fox jumps over the lazy dog, and then over the FIFO.\n";

PAWL_TASK(mover, {
    pawl_uart *uart;
    pawl_dma *dma;
    PAWL_BRANCHES(2) race;
    _Alignas(4) char buffer[128];
    size_t size;
})
{
    /* By bytes from flash, and then by words. */
    PAWL_AWAIT(pawl_dma_copy(self->dma, self->buffer + 1, text, 63));
    PAWL_ASSERT(!self->buffer[0] && !memcmp(self->buffer + 1, text, 63) && !self->buffer[64]);
    PAWL_AWAIT(pawl_dma_copy(self->dma, self->buffer + 64, self->buffer, 64));
    PAWL_ASSERT(!memcmp(self->buffer + 64, self->buffer, 64) && pawl_dma_moved(self->dma) == 64);
    PAWL_AWAIT(pawl_dma_copy(self->dma, self->buffer, text, 0));
    PAWL_ASSERT(!self->buffer[0] && pawl_dma_moved(self->dma) == 0);

    PAWL_AWAIT(pawl_dma_uart_write(self->dma, self->uart, text, sizeof text - 1));

    /* Some input is in the driver's ring by now, and comes first. */
    PAWL_AWAIT(pawl_dma_uart_read(self->dma, self->uart, self->buffer, 100));
    PAWL_AWAIT(pawl_dma_uart_write(self->dma, self->uart, self->buffer, 100));

    /* Only a part of this ever comes. */
    memset(self->buffer, 0, sizeof self->buffer);
    PAWL_AWAIT(pawl_within(&self->race, pawl_ms(20),
                           pawl_dma_uart_read(self->dma, self->uart, self->buffer, 100)));
    PAWL_ASSERT(pawl_timed_out(&self->race));
    self->size = pawl_dma_moved(self->dma);
    PAWL_AWAIT(pawl_dma_uart_write(self->dma, self->uart, self->buffer, self->size));
    PAWL_AWAIT(pawl_uart_write(self->uart, "|cancelled\n", 11));

    /* The cancelled read takes nothing more. */
    PAWL_AWAIT(pawl_uart_read(self->uart, self->buffer + 100, 5));
    PAWL_ASSERT(!self->buffer[self->size]);
    PAWL_AWAIT(pawl_uart_write(self->uart, self->buffer + 100, 5));
}
PAWL_END

int main(void)
{
    pawl_spawn(mover, 1, .uart = pawl_uart_console(), .dma = pawl_dma_channel(11));
    pawl_run();
}
