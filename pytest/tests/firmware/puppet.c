/* Firmware whose every move is known, for testing the steps. From the start:
   - pin 3 is high for 10 ms and low for 30 ms, first rising at 30 ms;
   - pin 4 follows pin 2, which has a pull-up, and each edge of pin 2 is printed with its time;
   - each line of input comes back behind "echo ";
   - every 100 ms the tasks first, worker#1 and worker#2 run, in that order. */
#include <pawl/pawl.h>

#include <stdio.h>

PAWL_TASK(wave, { pawl_output pin; })
{
    for (;;) {
        PAWL_AWAIT(pawl_sleep(pawl_ms(30)));
        pawl_gpio_write(self->pin, true);
        PAWL_AWAIT(pawl_sleep(pawl_ms(10)));
        pawl_gpio_write(self->pin, false);
    }
}
PAWL_END

PAWL_TASK(follower, {
    pawl_input input;
    pawl_output output;
})
{
    for (;;) {
        PAWL_AWAIT(pawl_gpio_wait_edge(self->input, PAWL_ANY_EDGE));
        pawl_gpio_write(self->output, pawl_gpio_read(self->input));
        printf("%d@%llu ", pawl_gpio_read(self->input), (unsigned long long)pawl_now().us);
    }
}
PAWL_END

PAWL_TASK(echo, {
    pawl_uart *uart;
    char line[4000];
})
{
    for (;;) {
        PAWL_AWAIT(pawl_uart_read_line(self->uart, self->line, sizeof self->line));
        printf("echo %s", self->line);
    }
}
PAWL_END

PAWL_TASK(first, {})
{
    for (;;) {
        PAWL_AWAIT(pawl_sleep(pawl_ms(100)));
    }
}
PAWL_END

PAWL_TASK_POOL(worker, 2, {})
{
    for (;;) {
        PAWL_AWAIT(pawl_sleep(pawl_ms(100)));
    }
}
PAWL_END

int main(void)
{
    pawl_spawn(wave, 1, .pin = pawl_gpio_output(3, false));
    pawl_spawn(follower, 1, .input = pawl_gpio_input(2, PAWL_PULL_UP),
               .output = pawl_gpio_output(4, true));
    pawl_spawn(echo, 1, .uart = pawl_uart_console());
    pawl_spawn(worker, 2);
    pawl_spawn(worker, 2);
    pawl_spawn(first, 3);
    pawl_run();
}
