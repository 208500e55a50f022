/* Uses the peripheral that USE names SIZE times, checks what comes back, and prints "done". */
#include <pawl/pawl.h>

#include <stdio.h>

enum { BLOCK = 16, SECTOR = 4096 };

void i2c(void)
{
    pawl_i2c_device device = pawl_i2c_device_at(pawl_i2c_controller(4, 5, 400000), 0x48);
    for (unsigned i = 0; i < SIZE; i++) {
        uint8_t message[] = {i % 200, i % 251}, back;
        PAWL_BLOCK(pawl_i2c_write(&device, message, sizeof message));
        PAWL_BLOCK(pawl_i2c_write_read(&device, message, 1, &back, 1));
        PAWL_ASSERT(back == message[1]);
    }
}

void spi(void)
{
    pawl_spi_device flash = pawl_spi_device_on(pawl_spi_controller(18, 19, 16), 17, 8000000, 0);
    for (unsigned i = 0; i < SIZE; i++) {
        uint8_t command[] = {0x03, 0, i % 256, 0}, block[BLOCK];
        PAWL_BLOCK(pawl_spi_write_read(&flash, command, sizeof command, block, sizeof block));
        PAWL_ASSERT(block[0] == 0xFF);
    }
}

void uart(void)
{
    pawl_uart *port = pawl_uart_open(8, 9, 115200);
    for (unsigned i = 0; i < SIZE; i++) {
        PAWL_BLOCK(pawl_uart_write(port, "a line of output\n", 17));
    }
}

void adc_and_pwm(void)
{
    const pawl_analog knob = pawl_adc_input(26);
    const pawl_pwm fan = pawl_pwm_output(14, 25000);
    for (unsigned i = 0; i < SIZE; i++) {
        uint16_t sample;
        PAWL_BLOCK(pawl_adc_read(knob, &sample));
        pawl_pwm_set(fan, (sample + i) % PAWL_ADC_MAX, PAWL_ADC_MAX);
    }
}

void storage(void)
{
    pawl_storage *flash = pawl_storage_open();
    for (unsigned i = 0; i < SIZE; i++) {
        const uint32_t offset = i * BLOCK % (16 * SECTOR), record[BLOCK / 4] = {i};
        if (offset % SECTOR == 0) {
            PAWL_BLOCK(pawl_storage_erase(flash, offset));
        }
        PAWL_ASSERT(PAWL_BLOCK(pawl_storage_write(flash, offset, record, BLOCK)) == PAWL_IO_OK);
    }
}

int main(void)
{
    USE();
    puts("done");
}
