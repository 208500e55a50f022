/* The steps that set and judge parts. A step on a control has that in its `level`, and the index of
   its first value in `least_us`. */
#include "fitting.h"

static pawl_fitting *fitting_of(const pawl_play *play)
{
    return pawl_fitting_at(play->message.step.part);
}

static const pawl_control *control_of(const pawl_play *play)
{
    return &fitting_of(play)->kind->controls[play->message.step.level];
}

static int32_t value_at(const pawl_play *play, size_t place)
{
    return pawl_fitting_get(fitting_of(play), control_of(play),
                            (uint32_t)(play->message.step.least_us + place));
}

static bool set_control(pawl_play *play)
{
    pawl_fitting *fitting = fitting_of(play);
    pawl_harness_touch(NULL);
    pawl_fitting_set(fitting, &play->message);
    pawl_fitting_settle(fitting); /* So that a trace has the cause before its effects. */
    if (fitting->kind->changed) {
        fitting->kind->changed(&fitting->part);
        pawl_fitting_settle(fitting);
    }
    return true;
}

const pawl_step_rules pawl_set_control_rules = {.look = set_control, .stimulates = true};

/* Returns whether there is a value that lies outside its bounds. */
static bool find_stray(const pawl_play *play, size_t *place)
{
    const pawl_text bounds = play->message.text;
    for (*place = 0; *place < bounds.length / (2 * sizeof(int32_t)); ++*place) {
        const int32_t value = value_at(play, *place);
        if (value < pawl_text_value(bounds, 2 * *place) ||
            value > pawl_text_value(bounds, 2 * *place + 1)) {
            return true;
        }
    }
    return false;
}

/* Its `progress` says that the values have been right. */
static bool look_at_control(pawl_play *play)
{
    size_t place;
    if (play->progress || !find_stray(play, &place)) {
        return true;
    }
    if (play->waiting || !play->message.step.duration_us) {
        pawl_conclude(play->waiting ? PAWL_VERDICT_TIMEOUT : PAWL_VERDICT_MISMATCH,
                      (uint32_t)value_at(play, place), place, NULL);
    }
    pawl_player_due_us = pawl_step_end_us(play);
    return false;
}

static void watch_control(pawl_play *play)
{
    size_t place;
    if (play->message.step.duration_us && !play->progress && !find_stray(play, &place)) {
        play->progress = true;
        pawl_player_due_us = pawl_max_us(play->start_us, pawl_port_now().us);
    }
}

const pawl_step_rules pawl_wait_control_rules = {.look = look_at_control,
                                                 .watch_part = watch_control};

static bool tell_control(pawl_play *play)
{
    int32_t values[64];
    const size_t count = (size_t)play->message.step.most_us;
    for (size_t told = 0, size; told < count; told += size) {
        size = (size_t)pawl_min_us(count - told, sizeof values / sizeof *values);
        for (size_t i = 0; i < size; i++) {
            values[i] = value_at(play, told + i);
        }
        pawl_link_tell(&(pawl_message){.kind = PAWL_MESSAGE_VALUES,
                                       .text = {(const char *)values, size * sizeof *values}});
    }
    return true;
}

const pawl_step_rules pawl_tell_control_rules = {.look = tell_control};

static bool inject_fault(pawl_play *play)
{
    const pawl_step *step = &play->message.step;
    pawl_fitting_inject(fitting_of(play), (pawl_bus_fault)step->level, (uint32_t)step->least_us,
                        (uint32_t)(step->level == PAWL_BUS_NAK ? step->most_us : 0),
                        (uint32_t)step->most_us);
    /* A line is stuck whether or not a transfer comes. */
    if (step->level != PAWL_BUS_STUCK) {
        fitting_of(play)->unmet_faults |= (uint8_t)(1U << step->level);
    }
    return true;
}

void pawl_part_steps_require_faults_met(void)
{
    PAWL_FOR_EACH_FITTING (fitting) {
        if (fitting->unmet_faults) {
            pawl_conclude(PAWL_VERDICT_MISMATCH, fitting->number,
                          (uint64_t)__builtin_ctz(fitting->unmet_faults), NULL);
        }
    }
}

const pawl_step_rules pawl_fault_rules = {.look = inject_fault, .stimulates = true};

static bool begin_transfer(pawl_play *play)
{
    pawl_player_due_us = pawl_after_us(pawl_step_end_us(play), play->slack_us);
    return false;
}

static bool miss_transfer(pawl_play *play PAWL_UNUSED)
{
    pawl_conclude(PAWL_VERDICT_TIMEOUT, 0, 0, NULL);
}

static bool is_wanted(const pawl_message *step, const pawl_capture *seen)
{
    const uint8_t *pair = (const uint8_t *)step->text.bytes;
    for (unsigned direction = 0; direction < 2; direction++) {
        const uint64_t size = direction ? step->step.most_us : step->step.least_us;
        const bool may_go_on = step->step.level & (unsigned)PAWL_TRANSFER_WRITES_MORE << direction;
        if (may_go_on ? seen->summary.sizes[direction] < size
                      : seen->summary.sizes[direction] != size) {
            return false;
        }
        for (size_t i = 0; i < size; i++, pair += 2) {
            if ((seen->bytes[direction][i] & pair[0]) != pair[1]) {
                return false;
            }
        }
    }
    return seen->summary.result == PAWL_IO_OK;
}

static bool watch_transfer(pawl_play *play, const pawl_event *event)
{
    const pawl_capture *seen = pawl_capture_of(event);
    if (seen->summary.part != play->message.step.part) {
        return false;
    }
    const bool matches = is_wanted(&play->message, seen);
    if (!matches && play->message.step.level & PAWL_TRANSFER_IS_NEXT) {
        pawl_conclude(PAWL_VERDICT_MISMATCH, event->subject, 0, NULL);
    }
    return matches;
}

const pawl_step_rules pawl_transfer_rules = {.begin = begin_transfer,
                                             .look = miss_transfer,
                                             .watch = watch_transfer,
                                             .watched = 1U << PAWL_EVENT_TRANSFER};
