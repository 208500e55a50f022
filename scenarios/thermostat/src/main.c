/* A thermostat that cools with a fan. Its sensor and its display share an I2C bus. */
#include "log.h"
#include "settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SDA = 4, SCL = 5, REMOTE_TX = 8, REMOTE_RX = 9, FAN = 14, TACHOMETER = 15, ALARM = 22 };
enum { MISO = 16, FLASH_SELECT = 17, SCK = 18, MOSI = 19, LIMITER = 26 };
enum { SENSOR_ADDRESS = 0x48, DISPLAY_ADDRESS = 0x70 };
enum { PERCENT_PER_DEGREE = 25, FAILURES_FOR_ALARM = 3, PULSES_PER_TURN = 2 };

/* The register of the sensor's temperature, and of the display's first number. */
static const uint8_t first_register = 0;

static PAWL_SIGNAL(int8_t) to_show;
static unsigned pulses, rpm;

static uint8_t fan_percent(int8_t degrees, uint16_t limiter)
{
    const int wanted = (degrees - settings_target()) * PERCENT_PER_DEGREE;
    const int limit = limiter * 100 / PAWL_ADC_MAX;
    return (uint8_t)(wanted < 0 ? 0 : wanted > limit ? limit : wanted);
}

PAWL_TASK(regulator, {
    pawl_i2c_device sensor;
    pawl_analog limiter;
    pawl_pwm fan;
    pawl_open_drain alarm;
    pawl_ticker ticker;
    PAWL_BRANCHES(2) race;
    int8_t reading[2]; /* Whole degrees, and a fraction. */
    uint16_t sample;
    uint8_t percent, failures;
})
{
    for (self->ticker = pawl_ticker_every(pawl_ms(100));;) {
        PAWL_AWAIT(pawl_adc_read(self->limiter, &self->sample));
        PAWL_AWAIT(pawl_within(&self->race, pawl_ms(10),
                               pawl_i2c_write_read(&self->sensor, &first_register, 1, self->reading,
                                                   sizeof self->reading)));
        if (pawl_io_ok()) {
            const uint8_t percent = fan_percent(self->reading[0], self->sample);
            if (percent != self->percent) {
                log_add((log_entry){self->reading[0], percent});
            }
            self->percent = percent;
            self->failures = 0;
            pawl_signal_set(&to_show, self->reading[0]);
        } else if (self->failures < FAILURES_FOR_ALARM && ++self->failures == FAILURES_FOR_ALARM) {
            printf("sensor: %s\n", pawl_io_describe(pawl_outcome()));
            self->percent = 100;
        }
        pawl_pwm_set(self->fan, self->percent, 100);
        pawl_gpio_hold_low(self->alarm, self->failures == FAILURES_FOR_ALARM);
        PAWL_AWAIT(pawl_ticker_next(&self->ticker));
    }
}
PAWL_END

/* A number that fails to show is made up for by the next. */
PAWL_TASK(presenter, {
    pawl_i2c_device display;
    int8_t numbers[2];
})
{
    for (;;) {
        PAWL_AWAIT(pawl_signal_wait(&to_show, &self->numbers[0]));
        self->numbers[1] = (int8_t)settings_target();
        PAWL_AWAIT(pawl_i2c_write_two(&self->display, &first_register, 1, self->numbers,
                                      sizeof self->numbers));
    }
}
PAWL_END

PAWL_TASK(pulse_counter, { pawl_input tachometer; })
{
    for (;; pulses++) {
        PAWL_AWAIT(pawl_gpio_wait_edge(self->tachometer, PAWL_RISING));
    }
}
PAWL_END

PAWL_TASK(speedometer, { pawl_ticker ticker; })
{
    for (self->ticker = pawl_ticker_every(pawl_ms(1000));; pulses = 0) {
        PAWL_AWAIT(pawl_ticker_next(&self->ticker));
        rpm = pulses * 60 / PULSES_PER_TURN;
    }
}
PAWL_END

/* 0 unless the line sets a target that is allowed. */
static uint8_t target_in(const char *line)
{
    char *end = NULL;
    const long target = strncmp(line, "set ", 4) == 0 ? strtol(line + 4, &end, 10) : 0;
    return target >= SETTINGS_LEAST && target <= SETTINGS_MOST && *end == '\n' ? (uint8_t)target
                                                                               : 0;
}

PAWL_TASK(shell, {
    pawl_uart *remote;
    char line[24];
    settings_save_frame save;
})
{
    for (;;) {
        PAWL_AWAIT(pawl_uart_read_line(self->remote, self->line, sizeof self->line));
        if (target_in(self->line)) {
            PAWL_AWAIT(pawl_call(settings_save, &self->save, .target = target_in(self->line)));
            strcpy(self->line, self->save.fields.is_saved ? "saved\n" : "error\n");
        } else if (strcmp(self->line, "rpm\n") == 0) {
            snprintf(self->line, sizeof self->line, "rpm %u\n", rpm);
        } else {
            strcpy(self->line, "error\n");
        }
        PAWL_AWAIT(pawl_uart_write(self->remote, self->line, strlen(self->line)));
    }
}
PAWL_END

int main(void)
{
    settings_load();
    pawl_i2c *bus = pawl_i2c_controller(SDA, SCL, 400000);
    log_start(pawl_spi_device_on(pawl_spi_controller(SCK, MOSI, MISO), FLASH_SELECT, 8000000, 0));
    pawl_spawn(regulator, 3, .sensor = pawl_i2c_device_at(bus, SENSOR_ADDRESS),
               .limiter = pawl_adc_input(LIMITER), .fan = pawl_pwm_output(FAN, 25000),
               .alarm = pawl_gpio_open_drain(ALARM, PAWL_PULL_UP));
    pawl_spawn(presenter, 1, .display = pawl_i2c_device_at(bus, DISPLAY_ADDRESS));
    pawl_spawn(pulse_counter, 4, .tachometer = pawl_gpio_input(TACHOMETER, PAWL_PULL_UP));
    pawl_spawn(speedometer, 2);
    pawl_spawn(shell, 1, .remote = pawl_uart_open(REMOTE_TX, REMOTE_RX, 9600));
    printf("ready, set to %u C\n", settings_target());
    pawl_run();
}
