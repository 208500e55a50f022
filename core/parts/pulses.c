/* A square wave on a pin, as from a fan's tachometer or a flow meter. At a rate of 0 it rests low.
 */
#include <pawl/harness/part_kinds.h>

#define MILLIHERTZ_MICROSECONDS INT64_C(1000000000)

typedef struct {
    int32_t pin, rate, duty;
    int32_t is_high;
    int32_t carried; /* What periods have been cut short by, so that the rate comes out exact. */
    int32_t low_us;
} pulses;

static const pawl_control controls[] = {
    {PAWL_FIELD(pulses, pin), .unit = PAWL_UNIT_PIN},
    {PAWL_FIELD(pulses, rate), .most = 100000000, .unit = PAWL_UNIT_MILLIHERTZ},
    {PAWL_FIELD(pulses, duty), .initial = PAWL_FULL_DUTY / 2, .least = PAWL_FULL_DUTY / 100,
     .most = PAWL_FULL_DUTY / 100 * 99, .unit = PAWL_UNIT_PPM},
    {0},
};

/* Returns how long it stays high. */
static int32_t plan_period(pulses *self)
{
    const int32_t period_us = (int32_t)((MILLIHERTZ_MICROSECONDS + self->carried) / self->rate);
    self->carried = (int32_t)((MILLIHERTZ_MICROSECONDS + self->carried) % self->rate);
    const int32_t high_us = (int32_t)((int64_t)period_us * self->duty / PAWL_FULL_DUTY) ?: 1;
    self->low_us = period_us - high_us;
    return high_us;
}

static void turn(pawl_part *part)
{
    pulses *self = part->state;
    self->is_high = self->rate && !self->is_high;
    const int32_t length_us = self->is_high ? plan_period(self) : self->rate ? self->low_us : 0;
    pawl_part_wake_in(part, (uint64_t)length_us);
    pawl_part_drive(part, (unsigned)self->pin, (pawl_drive)self->is_high);
}

/* The pin keeps its level, for as long as the new rate has it. */
static void restart(pawl_part *part)
{
    pulses *self = part->state;
    self->carried = 0;
    if (!self->rate) {
        turn(part);
        return;
    }
    const int32_t high_us = plan_period(self);
    pawl_part_wake_in(part, (uint64_t)(self->is_high ? high_us : self->low_us));
    pawl_part_drive(part, (unsigned)self->pin, (pawl_drive)self->is_high);
}

const pawl_part_kind pawl_pulses_kind = {.name = "pulses",
                                         .size = sizeof(pulses),
                                         .controls = controls,
                                         .is_periodic = true,
                                         .start = restart,
                                         .changed = restart,
                                         .wake = turn};
