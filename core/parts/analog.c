/* A voltage on a pin, for the ADC. */
#include <pawl/harness/part_kinds.h>

typedef struct {
    int32_t pin, level;
} analog;

static const pawl_control controls[] = {
    {PAWL_FIELD(analog, pin), .least = 26, .most = 29, .unit = PAWL_UNIT_PIN},
    {PAWL_FIELD(analog, level), .most = 3300000, .unit = PAWL_UNIT_MICROVOLTS},
    {0},
};

static void drive(pawl_part *part)
{
    const analog *self = part->state;
    pawl_part_drive_analog(part, (unsigned)self->pin, self->level);
}

const pawl_part_kind pawl_analog_kind = {.name = "analog",
                                         .size = sizeof(analog),
                                         .controls = controls,
                                         .start = drive,
                                         .changed = drive};
