/* I2C from the firmware's side. It says which fault it wants, and its scenario injects that. */
#include <pawl/pawl.h>

#include <stdio.h>
#include <string.h>

enum { SIZE = 100, BYTE_US = 90 };

static pawl_i2c *bus;
static pawl_i2c_device chip;
static uint8_t data[SIZE], back[SIZE];
static const uint8_t start = 0x10;
static PAWL_BRANCHES(2) race;

static unsigned read_back(size_t size)
{
    memset(back, 0, sizeof back);
    return PAWL_BLOCK(pawl_i2c_write_read(&chip, &start, 1, back, size));
}

static void require_sound_bus(void)
{
    PAWL_ASSERT(read_back(SIZE) == PAWL_IO_OK && memcmp(back, data, SIZE) == 0);
}

static void check_every_size(void)
{
    static const uint8_t sizes[] = {1, 2, 15, 16, 17, 30, 31, 32, 33, 63, 64, SIZE};
    for (size_t i = 0; i < sizeof sizes; i++) {
        for (size_t at = 0; at < SIZE; at++) {
            data[at] = (uint8_t)(7 * at + i);
        }
        const pawl_instant before = pawl_now();
        PAWL_ASSERT(PAWL_BLOCK(pawl_i2c_write_two(&chip, &start, 1, data, sizes[i])) == PAWL_IO_OK);
        const uint64_t wire_us = (sizes[i] + 2U) * BYTE_US;
        const uint64_t taken_us = pawl_between(before, pawl_now()).us;
        PAWL_ASSERT(taken_us >= wire_us && taken_us < wire_us + 300);
        PAWL_ASSERT(read_back(sizes[i]) == PAWL_IO_OK && memcmp(back, data, sizes[i]) == 0);
        PAWL_ASSERT(sizes[i] == SIZE || back[sizes[i]] == 0);
    }
    PAWL_ASSERT(PAWL_BLOCK(pawl_i2c_read(&chip, back, 1)) == PAWL_IO_OK && back[0] == data[0]);
}

static void check_a_missing_device(void)
{
    pawl_i2c_device nobody = pawl_i2c_device_at(bus, 0x49);
    PAWL_ASSERT(PAWL_BLOCK(pawl_i2c_read(&nobody, back, SIZE)) == PAWL_IO_NO_DEVICE);
    PAWL_ASSERT(PAWL_BLOCK(pawl_i2c_write(&nobody, data, 1)) == PAWL_IO_NO_DEVICE);
    require_sound_bus();
}

static void check_cancelling(void)
{
    for (unsigned limit_us = 20; limit_us < SIZE * BYTE_US; limit_us += 1700) {
        PAWL_ASSERT(PAWL_BLOCK(pawl_within(&race, pawl_us(limit_us),
                                           pawl_i2c_write_read(&chip, &start, 1, back, SIZE))) ==
                    PAWL_IO_UNFINISHED);
        memset(back, 0xEE, sizeof back);
        PAWL_BLOCK(pawl_sleep(pawl_ms(4)));
        PAWL_ASSERT(back[0] == 0xEE && memcmp(back, back + 1, SIZE - 1) == 0);
        PAWL_ASSERT(PAWL_BLOCK(pawl_within(&race, pawl_us(limit_us),
                                           pawl_i2c_write_two(&chip, &start, 1, data, SIZE))) ==
                    PAWL_IO_UNFINISHED);
        require_sound_bus();
    }
}

static char order[4];

PAWL_TASK_POOL(sharer, 3, {
    pawl_i2c_device own;
    char name;
    uint8_t bytes[40];
})
{
    PAWL_AWAIT(pawl_sleep(pawl_us(200 * (uint64_t)(self->name - 'a' + 1))));
    PAWL_AWAIT(pawl_i2c_write_read(&self->own, &start, 1, self->bytes, sizeof self->bytes));
    PAWL_ASSERT(pawl_io_ok() && memcmp(self->bytes, data, sizeof self->bytes) == 0);
    order[strlen(order)] = self->name;
}
PAWL_END

static void check_sharing(void)
{
    pawl_spawn(sharer, 1, .own = chip, .name = 'a');
    pawl_spawn(sharer, 2, .own = chip, .name = 'b');
    pawl_spawn(sharer, 3, .own = chip, .name = 'c');
    PAWL_BLOCK(pawl_sleep(pawl_ms(20)));
    PAWL_ASSERT(strcmp(order, "acb") == 0);
}

static void ask_for(const char *fault)
{
    puts(fault);
    PAWL_BLOCK(pawl_sleep(pawl_ms(2)));
}

static void check_faults(void)
{
    ask_for("nak twice");
    PAWL_ASSERT(read_back(2) == PAWL_IO_NO_DEVICE && read_back(2) == PAWL_IO_NO_DEVICE);
    require_sound_bus();

    ask_for("nak a byte");
    PAWL_ASSERT(PAWL_BLOCK(pawl_i2c_write_two(&chip, &start, 1, data, SIZE)) == PAWL_IO_REFUSED);
    require_sound_bus();

    ask_for("stretch");
    pawl_instant before = pawl_now();
    PAWL_ASSERT(read_back(2) == PAWL_IO_OK && back[1] == data[1]);
    PAWL_ASSERT(pawl_between(before, pawl_now()).us >= 20000);

    pawl_i2c_limit_stretch(bus, pawl_ms(15));
    ask_for("stretch");
    before = pawl_now();
    PAWL_ASSERT(read_back(2) == PAWL_IO_STUCK);
    PAWL_ASSERT(pawl_between(before, pawl_now()).us - 15000 < 2000);
    require_sound_bus();

    ask_for("stick");
    PAWL_ASSERT(read_back(2) == PAWL_IO_STUCK);
    PAWL_BLOCK(pawl_sleep(pawl_ms(10)));
    require_sound_bus();
}

int main(void)
{
    bus = pawl_i2c_controller(6, 7, 100000);
    chip = pawl_i2c_device_at(bus, 0x48);
    check_every_size();
    check_a_missing_device();
    check_cancelling();
    check_sharing();
    check_faults();
    puts("done");
}
