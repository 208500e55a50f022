/* The C library's streams, on top of the virtual board's console. */
#include "sim.h"

#include <pthread.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <string.h>

/* Printing is far dearer than a block, and an endless loop that prints must also end soon. */
enum { BLOCKS_PER_BYTE = 32 };

static FILE *output;

void pawl_virtual_transmitted(const char *bytes, size_t size)
{
    pawl_spin.blocks += BLOCKS_PER_BYTE * (size + 1);
    pawl_console_write(bytes, size);
}

/* Returns how many bytes the transmitter took. Modelled hardware does not print through it. */
static size_t transmit(const char *bytes, size_t size)
{
    if (pawl_sim.level != PAWL_SIM_HARDWARE_LEVEL) {
        return pawl_virtual_transmit(bytes, size);
    }
    pawl_virtual_transmitted(bytes, size);
    return size;
}

bool pawl_port_uart_put(uint8_t byte)
{
    if (transmit((const char *)&byte, 1)) {
        return true;
    }
    pawl_virtual_note_refusal();
    return false;
}

static size_t transmit_masked(const char *bytes, size_t size)
{
    const bool was_masked = pawl_sim.masked;
    pawl_port_mask();
    const size_t taken = transmit(bytes, size);
    pawl_sim.masked = was_masked;
    return taken;
}

/* As on a device, the caller keeps the processor, and only what may preempt it gets to run. */
static void spin_until_sent(const char *bytes, size_t size)
{
    for (size_t sent = 0; sent < size; sent += transmit_masked(bytes + sent, size - sent)) {
        if (pawl_virtual.transmitter.room_us > pawl_virtual.now_us) {
            pawl_spin.rested = true;
            pawl_sim_advance(pawl_virtual.transmitter.room_us);
            pawl_sim_admit_interrupts();
        }
    }
}

/* NOLINTBEGIN(bugprone-reserved-identifier): glibc exports these, but no longer declares them. */
void _pthread_cleanup_push(struct _pthread_cleanup_buffer *entry, void (*routine)(void *),
                           void *argument);
void _pthread_cleanup_pop(struct _pthread_cleanup_buffer *entry, int execute);
/* NOLINTEND(bugprone-reserved-identifier) */

/* Handlers and other threads run inside the C library here, and may print too. So the stream's
   buffer is emptied for them, and printf's frame is taken off glibc's list of cleanups: a switch of
   threads is a longjmp, which walks that list. */
static void wait_inside_library(const char *bytes, size_t size)
{
    if (__fpending(output)) {
        bytes = memcpy(__builtin_alloca(size), bytes, size);
        __fpurge(output);
    }
    struct _pthread_cleanup_buffer own;
    _pthread_cleanup_push(&own, NULL, NULL);
    _pthread_cleanup_pop(&(struct _pthread_cleanup_buffer){0}, false);
    spin_until_sent(bytes, size);
    fflush(output);
    _pthread_cleanup_pop(&own, false);
}

static ssize_t write_stream(void *cookie PAWL_UNUSED, const char *bytes, size_t size)
{
    const size_t taken = transmit_masked(bytes, size);
    if (taken < size) {
        wait_inside_library(bytes + taken, size - taken);
    }
    return (ssize_t)size;
}

/* getchar is a busy-wait, as on a device. */
static ssize_t read_stream(void *cookie PAWL_UNUSED, char *bytes, size_t size PAWL_UNUSED)
{
    while (!pawl_port_uart_get((uint8_t *)bytes)) {
        pawl_sim_wait_in_loop();
        pawl_sim_admit_interrupts();
    }
    return 1;
}

static FILE *open_stream(const char *mode)
{
    FILE *stream = fopencookie(NULL, mode,
                               (cookie_io_functions_t){.read = read_stream, .write = write_stream});
    setvbuf(stream, NULL, _IONBF, 0);
    __fsetlocking(stream, FSETLOCKING_BYCALLER);
    return stream;
}

void pawl_sim_console_start(void)
{
    stdin = open_stream("r");
    stdout = stderr = output = open_stream("w");
}
