/* A released button leaves its pin to the firmware's pull, as a real one does; or to a resistor on
   the board. */
#include <pawl/harness/part_kinds.h>

typedef struct {
    int32_t pin, active, pressed, resistor;
} button;

static const pawl_control controls[] = {
    {PAWL_FIELD(button, pin), .unit = PAWL_UNIT_PIN},
    {PAWL_FIELD(button, active), .unit = PAWL_UNIT_LEVEL, .access = PAWL_FIXED},
    {PAWL_FIELD(button, pressed), .unit = PAWL_UNIT_FLAG, .mirrors_pin = true},
    {PAWL_FIELD(button, resistor), .unit = PAWL_UNIT_FLAG, .access = PAWL_FIXED},
    {0},
};

static void drive(pawl_part *part)
{
    const button *self = part->state;
    pawl_part_drive(part, (unsigned)self->pin,
                    self->pressed    ? (pawl_drive)self->active
                    : self->resistor ? (pawl_drive)!self->active
                                     : PAWL_DRIVE_NOTHING);
}

const pawl_part_kind pawl_button_kind = {.name = "button",
                                         .size = sizeof(button),
                                         .controls = controls,
                                         .start = drive,
                                         .changed = drive};
