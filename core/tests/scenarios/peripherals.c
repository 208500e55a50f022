/* The ADC, PWM, an open drain, storage and the second UART, from the firmware's side. */
#include <pawl/pawl.h>

#include <stdio.h>
#include <string.h>

static void announce(const char *news)
{
    puts(news);
    PAWL_BLOCK(pawl_sleep(pawl_ms(5)));
}

static void check_the_adc(void)
{
    const pawl_analog first = pawl_adc_input(26), last = pawl_adc_input(29);
    static PAWL_BRANCHES(2) both;
    static uint16_t samples[2];
    PAWL_BLOCK(
        pawl_all(&both, pawl_adc_read(first, &samples[0]), pawl_adc_read(last, &samples[1])));
    PAWL_ASSERT(samples[0] == 2048 && samples[1] == PAWL_ADC_MAX);
    announce("turn");
    PAWL_ASSERT(PAWL_BLOCK(pawl_adc_read(first, samples)) == PAWL_IO_OK);
    PAWL_ASSERT(pawl_adc_millivolts(samples[0]) == 500);
}

static void show_pwm(void)
{
    const pawl_pwm even = pawl_pwm_output(2, 25000), odd = pawl_pwm_output(3, 25000);
    const pawl_pwm servo = pawl_pwm_output(20, 10);
    pawl_pwm_set(even, 1, 4);
    pawl_pwm_set(odd, 65535, 65535);
    pawl_pwm_set(servo, 3, 40);
    announce("pwm");
    pawl_pwm_set_rate(servo, 50);
    pawl_pwm_set_rate(odd, 1000);
    announce("retimed");
    pawl_pwm_set(even, 0, 1);
}

static void check_an_open_drain(void)
{
    const pawl_open_drain line = pawl_gpio_open_drain(7, PAWL_PULL_UP);
    PAWL_ASSERT(pawl_gpio_read(line.input));
    pawl_gpio_hold_low(line, true);
    announce("held");
    pawl_gpio_hold_low(line, false);
    PAWL_ASSERT(!pawl_gpio_read(line.input));
    PAWL_BLOCK(pawl_gpio_wait_level(line.input, true));
}

static bool stores(pawl_storage *storage, uint32_t offset, const void *bytes, size_t size)
{
    uint8_t stored[8];
    pawl_storage_read(storage, offset, stored, size);
    return memcmp(stored, bytes, size) == 0;
}

static void check_storage(pawl_storage *storage)
{
    enum { LAST = PAWL_STORAGE_SIZE - PAWL_STORAGE_SECTOR };
    PAWL_ASSERT(stores(storage, PAWL_STORAGE_SIZE - 3, "\xFF\xFF\xFF", 3));
    pawl_instant before = pawl_now();
    PAWL_ASSERT(PAWL_BLOCK(pawl_storage_write(storage, LAST - 3, "across", 6)) == PAWL_IO_OK);
    PAWL_ASSERT(pawl_between(before, pawl_now()).us - 800 < 200);
    PAWL_ASSERT(stores(storage, LAST - 4,
                       "\xFF"
                       "across\xFF",
                       8));
    PAWL_ASSERT(PAWL_BLOCK(pawl_storage_write(storage, LAST, "q", 1)) == PAWL_IO_MISMATCH);
    PAWL_ASSERT(stores(storage, LAST, "a", 1));

    static PAWL_BRANCHES(2) race;
    before = pawl_now();
    PAWL_ASSERT(PAWL_BLOCK(pawl_within(&race, pawl_ms(1), pawl_storage_erase(storage, LAST))) ==
                PAWL_IO_OK);
    PAWL_ASSERT(pawl_between(before, pawl_now()).us - 45000 < 200);
    PAWL_ASSERT(stores(storage, LAST - 3, "acr\xFF\xFF\xFF", 6));
}

static void check_the_uart(pawl_storage *storage)
{
    pawl_uart *uart = pawl_uart_open(24, 21, 115200);
    static char line[128];
    announce("talk");
    PAWL_BLOCK(pawl_uart_read_line(uart, line, sizeof line));
    PAWL_BLOCK(pawl_uart_write(uart, line, strlen(line)));
    PAWL_ASSERT(pawl_uart_losses(uart) == 0);

    /* No handler runs during an erase, so the FIFO overflows. */
    puts("flood");
    PAWL_BLOCK(pawl_uart_read(uart, line, 1));
    PAWL_BLOCK(pawl_storage_erase(storage, 0));
    PAWL_BLOCK(pawl_sleep(pawl_ms(20)));
    const size_t kept = pawl_uart_try_read(uart, line, sizeof line);
    PAWL_ASSERT(kept > 32 && kept <= 50 && line[kept - 1] == '!' && pawl_uart_losses(uart) == 1);
}

int main(void)
{
    check_the_adc();
    show_pwm();
    check_an_open_drain();
    pawl_storage *storage = pawl_storage_open();
    check_storage(storage);
    check_the_uart(storage);
    puts("done");
}
