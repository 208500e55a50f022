/* Reads the console in each way that there is, and writes back what each read gave. */
#include <pawl/pawl.h>

#include <stdio.h>
#include <string.h>

PAWL_TASK(line_reader, {
    pawl_uart *uart;
    char line[8];
})
{
    do {
        PAWL_AWAIT(pawl_uart_read_line(self->uart, self->line, sizeof self->line));
        PAWL_AWAIT(pawl_uart_write(self->uart, "<", 1));
        PAWL_AWAIT(pawl_uart_write(self->uart, self->line, strlen(self->line)));
        PAWL_AWAIT(pawl_uart_write(self->uart, ">", 1));
    } while (strcmp(self->line, "\n") != 0);
}
PAWL_END

PAWL_TASK_POOL(block_reader, 2, {
    pawl_uart *uart;
    uint8_t block[3];
})
{
    PAWL_AWAIT(pawl_uart_read(self->uart, self->block, 0));
    PAWL_AWAIT(pawl_uart_read(self->uart, self->block, sizeof self->block));
    PAWL_AWAIT(pawl_uart_write(self->uart, self->block, sizeof self->block));
}
PAWL_END

/* Input arrives while it is masked, and belongs to the task that already waits. */
PAWL_TASK(barger, { pawl_uart *uart; })
{
    const uint32_t state = pawl_critical_enter();
    pawl_work(pawl_ms(3));
    PAWL_ASSERT(pawl_uart_try_read(self->uart, &(char){0}, 1) == 0);
    pawl_critical_exit(state);
}
PAWL_END

int main(void)
{
    pawl_uart *const uart = pawl_uart_console();
    pawl_spawn(line_reader, 1, .uart = uart);
    pawl_spawn(barger, 0, .uart = uart);
    pawl_run();

    pawl_spawn(block_reader, 1, .uart = uart);
    pawl_spawn(block_reader, 1, .uart = uart);
    pawl_run();

    char rest[8] = "";
    for (size_t size = 0; size < 2;) {
        size += pawl_uart_try_read(uart, rest + size, sizeof rest - 1 - size);
    }
    PAWL_ASSERT(pawl_uart_try_write(uart, "!", 1) == 1);
    printf("%s\n", rest);
}
