/* The usual I2C device. A write's first byte points at a register, and further bytes go there or
   come from there, moving on by themselves. A register of 16 bits has its high byte first. */
#include <pawl/harness/part_kinds.h>

enum { REGISTERS = 256 };

typedef struct {
    int32_t width;
    uint16_t values[REGISTERS];
    uint16_t
        given[REGISTERS]; /* By the scenario. What the firmware writes is lost with the power. */
    uint8_t pointer;      /* A read without a write starts here again, as on an LM75. */
    uint8_t next;
    uint8_t half; /* Of a register of 16 bits. */
    bool has_half;
    bool wants_pointer;
} device;

static pawl_bounds bounds(const void *state)
{
    return (pawl_bounds){REGISTERS, 0, (1 << ((const device *)state)->width) - 1};
}

static int32_t get(const pawl_part *part, uint32_t index)
{
    return ((const device *)part->state)->values[index];
}

static void set(pawl_part *part, uint32_t index, int32_t value)
{
    device *self = part->state;
    self->values[index] = self->given[index] = (uint16_t)value;
}

static const pawl_control controls[] = {
    {PAWL_FIELD(device, width), .initial = 8, .least = 8, .most = 16, .access = PAWL_FIXED},
    {.name = "registers", .unit = PAWL_UNIT_BITS, .bounds = bounds, .get = get, .set = set},
    {0},
};

static const char *check(const void *state)
{
    return ((const device *)state)->width % 8 ? "a register's `width` is 8 or 16" : NULL;
}

static bool begin(pawl_part *part, bool reads)
{
    device *self = part->state;
    self->wants_pointer = !reads;
    self->next = self->pointer;
    self->has_half = false;
    return true;
}

static bool write(pawl_part *part, uint8_t byte)
{
    device *self = part->state;
    if (self->wants_pointer) {
        self->pointer = self->next = byte;
        self->wants_pointer = false;
    } else if (self->width == 16 && !self->has_half) {
        self->half = byte;
        self->has_half = true;
    } else {
        self->values[self->next++] = (uint16_t)((self->has_half ? self->half << 8 : 0) | byte);
        self->has_half = false;
    }
    return true;
}

static uint8_t read(pawl_part *part)
{
    device *self = part->state;
    if (self->has_half) {
        self->has_half = false;
        return self->half;
    }
    const uint16_t value = self->values[self->next++];
    self->half = (uint8_t)value;
    self->has_half = self->width == 16;
    return (uint8_t)(value >> (self->width - 8));
}

static void lose_power(pawl_part *part, unsigned tear PAWL_UNUSED)
{
    device *self = part->state;
    __builtin_memcpy(self->values, self->given, sizeof self->values);
    self->pointer = 0;
}

const pawl_part_kind pawl_i2c_registers_kind = {.name = "i2c-registers",
                                                .size = sizeof(device),
                                                .controls = controls,
                                                .bus = PAWL_ON_I2C,
                                                .check = check,
                                                .begin = begin,
                                                .write = write,
                                                .read = read,
                                                .lose_power = lose_power};
