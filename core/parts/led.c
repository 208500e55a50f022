#include <pawl/harness/part_kinds.h>

typedef struct {
    int32_t pin, active, on, brightness;
} led;

static const pawl_control controls[] = {
    {PAWL_FIELD(led, pin), .unit = PAWL_UNIT_PIN},
    {PAWL_FIELD(led, active), .initial = 1, .unit = PAWL_UNIT_LEVEL, .access = PAWL_FIXED},
    {PAWL_FIELD(led, on), .unit = PAWL_UNIT_FLAG, .access = PAWL_READ_ONLY, .mirrors_pin = true},
    {PAWL_FIELD(led, brightness), .unit = PAWL_UNIT_PPM, .access = PAWL_READ_ONLY,
     .mirrors_pin = true},
    {0},
};

static void follow_pwm(pawl_part *part, unsigned pin, uint32_t hz PAWL_UNUSED, uint32_t duty_ppm)
{
    led *self = part->state;
    if (pin == (unsigned)self->pin) {
        self->brightness = (int32_t)(self->active ? duty_ppm : PAWL_FULL_DUTY - duty_ppm);
        self->on = self->brightness > 0;
    }
}

static void follow_pin(pawl_part *part, unsigned pin, bool level)
{
    follow_pwm(part, pin, 0, level ? PAWL_FULL_DUTY : 0);
}

static void start(pawl_part *part)
{
    follow_pin(part, (unsigned)((const led *)part->state)->pin, false);
}

const pawl_part_kind pawl_led_kind = {.name = "led",
                                      .size = sizeof(led),
                                      .controls = controls,
                                      .start = start,
                                      .pin_changed = follow_pin,
                                      .pwm_changed = follow_pwm};
