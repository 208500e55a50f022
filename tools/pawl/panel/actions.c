#include "actions.h"

#include "record.h"
#include "viewport.h"

enum { ROWS_PER_NOTCH = 3 };

/* Takes the text. */
static void notify(panel *self, char *text, bool is_bad)
{
    g_free(self->notice);
    self->notice = text;
    self->is_notice_bad = is_bad;
}

static void notify_of(panel *self, const GError *error)
{
    if (error) {
        notify(self, g_strdup(error->message), true);
    }
}

/* ---- Time ---- */

void act_run_or_pause(panel *self, int unused G_GNUC_UNUSED)
{
    if (self->clock.is_running || self->machine->is_under_way) {
        self->clock.is_running = false;
        seekable_halt(self->machine);
    } else {
        pace_start(&self->clock);
    }
}

void act_step_event(panel *self, int direction)
{
    self->clock.is_running = false;
    seekable_step_event(self->machine, direction > 0);
}

void act_step_poll(panel *self, int direction)
{
    self->clock.is_running = false;
    seekable_step_poll(self->machine, direction > 0);
}

void act_seek(panel *self, uint64_t time_us)
{
    self->clock.is_running = false;
    seekable_seek(self->machine, (goal){SEEKABLE_NO_LIMIT, time_us});
}

void act_step_time(panel *self, int direction)
{
    const uint64_t now_us = self->machine->now.time_us;
    act_seek(self, direction > 0 ? now_us + self->step_us : now_us - MIN(now_us, self->step_us));
}

static void act_jump(panel *self, int direction)
{
    act_seek(self, direction > 0 ? self->machine->past.last_us : 0);
}

void act_change_speed(panel *self, int direction)
{
    pace_change(&self->clock, direction);
}

static void act_reset(panel *self, int unused G_GNUC_UNUSED)
{
    self->clock.is_running = false;
    seekable_reset(self->machine);
}

/* ---- Input ---- */

void act_press(panel *self, int pin)
{
    g_autoptr(GError) error = NULL;
    if (!board_is_active(&self->parts, self->machine, (unsigned)pin)) {
        board_press(&self->parts, self->machine, (unsigned)pin, &error);
    }
    notify_of(self, error);
}

void act_release(panel *self, int pin)
{
    g_autoptr(GError) error = NULL;
    board_release(self->machine, (unsigned)pin, &error);
    notify_of(self, error);
}

void act_set_control(panel *self, const part *owner, unsigned control, int32_t value)
{
    g_autoptr(GError) error = NULL;
    const input change = {self->machine->now.time_us,
                          PAWL_STEP_SET_CONTROL,
                          {.level = control, .part = owner->number},
                          {(const char *)&value, sizeof value}};
    seekable_give(self->machine, change, &error);
    notify_of(self, error);
}

void act_focus(panel *self, int wanted)
{
    if (self->focus != (field)wanted) {
        self->focus = (field)wanted;
        g_string_truncate(self->typed, 0);
    }
}

static void send_line(panel *self)
{
    g_autoptr(GError) error = NULL;
    g_string_append_c(self->typed, '\n');
    const input line = {self->machine->now.time_us, PAWL_STEP_WRITE_SERIAL,
                        .text = {self->typed->str, self->typed->len}};
    seekable_give(self->machine, line, &error);
    g_string_truncate(self->typed, 0);
    notify_of(self, error);
}

static void choose_step(panel *self)
{
    uint64_t step_us = 0;
    const char *problem = quantity_duration(self->typed->str, &step_us);
    if (problem || !step_us) {
        notify(self,
               g_strdup_printf("cannot step by `%s`: %s", self->typed->str,
                               problem ? problem : "it is no time at all"),
               true);
    } else {
        self->step_us = step_us;
        act_focus(self, FIELD_NONE);
    }
}

void act_submit(panel *self)
{
    (self->focus == FIELD_CONSOLE ? send_line : choose_step)(self);
}

void act_save(panel *self, int unused G_GNUC_UNUSED)
{
    g_autoptr(GError) error = NULL;
    self->clock.is_running = false;
    notify(self, record_save(self->machine, &self->parts, &error), false);
    notify_of(self, error);
}

/* ---- Looking ---- */

static void act_zoom(panel *self, int direction)
{
    viewport_zoom(&self->view, (double)self->machine->now.time_us, 3 * direction);
}

static void act_fit(panel *self, int unused G_GNUC_UNUSED)
{
    viewport_fit(&self->view, self->machine->past.first_us, self->machine->past.last_us);
}

void act_scroll(panel *self, int list)
{
    self->scrolls[list].first -= ROWS_PER_NOTCH * self->turned;
}

void act_choose_sentence(panel *self, int index)
{
    self->sentence = (unsigned)CLAMP(index, 0, (int)self->race->story->len);
}

static void act_step_story(panel *self, int direction)
{
    act_choose_sentence(self, (int)self->sentence + direction);
}

const binding *actions_bindings(const panel *self)
{
    static const binding for_rig[] = {
        {"Space", "run, pause", act_run_or_pause, SDLK_SPACE, 0, false},
        {"← →", "event", act_step_event, SDLK_RIGHT, 1, false},
        {NULL, NULL, act_step_event, SDLK_LEFT, -1, false},
        {"P", "poll", act_step_poll, SDLK_p, 1, true},
        {"T", "time step", act_step_time, SDLK_t, 1, true},
        {"Shift", "back", NULL, SDLK_UNKNOWN, 0, false},
        {"D", "set step", act_focus, SDLK_d, FIELD_STEP, false},
        {"↑ ↓", "speed", act_change_speed, SDLK_UP, 1, false},
        {NULL, NULL, act_change_speed, SDLK_DOWN, -1, false},
        {"Home End", "jump", act_jump, SDLK_HOME, -1, false},
        {NULL, NULL, act_jump, SDLK_END, 1, false},
        {"Z", "zoom", act_zoom, SDLK_z, 1, true},
        {"F", "fit", act_fit, SDLK_f, 0, false},
        {"1–9", "buttons", NULL, SDLK_UNKNOWN, 0, false},
        {"Enter", "type", act_focus, SDLK_RETURN, FIELD_CONSOLE, false},
        {"S", "save", act_save, SDLK_s, 0, false},
        {"R", "reset", act_reset, SDLK_r, 0, false},
        {0},
    };
    static const binding for_race[] = {
        {"← → ↑ ↓", "step through the interleaving", act_step_story, SDLK_RIGHT, 1, false},
        {NULL, NULL, act_step_story, SDLK_LEFT, -1, false},
        {NULL, NULL, act_step_story, SDLK_DOWN, 1, false},
        {NULL, NULL, act_step_story, SDLK_UP, -1, false},
        {"Home End", "jump", act_choose_sentence, SDLK_HOME, 0, false},
        {NULL, NULL, act_choose_sentence, SDLK_END, INT_MAX, false},
        {0},
    };
    return self->race ? for_race : for_rig;
}
