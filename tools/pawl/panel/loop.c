/* The window's main loop. It sleeps for as long as nothing moves. */
#include "panel.h"
#include "report/reports.h"
#include "theme.h"

enum {
    FRAME_US = 16000,
    WORK_US = 8000,       /* Of a frame, for the firmware. */
    PATIENCE_US = 150000, /* For which an input waits for the one before it to take effect. */
};

static bool is_moving(const panel *self)
{
    return self->machine && (self->machine->is_under_way || self->clock.is_running);
}

static void describe_frame(const panel *self, json_t *texts, uint64_t presses, FILE *transcript)
{
    const moment now = self->machine ? self->machine->now : (moment){0};
    json_t *frame = json_pack("{s:I, s:I, s:b, s:I, s:I, s:o}", "wall_us", g_get_monotonic_time(),
                              "presses", presses, "moving", is_moving(self), "time_us", now.time_us,
                              "events", now.events, "texts", texts);
    report_json_line(frame, transcript);
}

static void draw(panel *self, uint64_t presses, FILE *transcript)
{
    if (self->machine) {
        board_update(&self->parts, self->machine);
    }
    json_t *texts = transcript ? json_array() : NULL;
    g_array_set_size(self->hotspots, 0);
    panel_draw(self, canvas_begin(self->paint, INK_WINDOW, texts));
    canvas_end(self->paint);
    if (transcript) {
        describe_frame(self, texts, presses, transcript);
    }
}

static bool is_press(const SDL_Event *event)
{
    return event->type == SDL_KEYDOWN || event->type == SDL_MOUSEWHEEL ||
           event->type == SDL_MOUSEBUTTONDOWN || event->type == SDL_MOUSEBUTTONUP;
}

/* Steps count from where the run rests, so each press lets the one before it finish. Firmware that
   hangs must not lock the window, though. Returns whether anything happened. */
static bool take_events(panel *self, uint64_t *presses)
{
    bool has_changed = false;
    for (SDL_Event event; !self->is_closing && SDL_PollEvent(&event);) {
        if (self->machine && (is_press(&event) || event.type == SDL_KEYUP)) {
            seekable_work(self->machine, self->machine->set_out_us + PATIENCE_US);
        }
        *presses += is_press(&event);
        has_changed |= panel_handle(self, &event);
    }
    return has_changed;
}

void panel_run(panel *self, FILE *transcript)
{
    uint64_t presses = 0;
    for (bool is_stale = true; !self->is_closing; is_stale = false) {
        if (!is_stale && !is_moving(self)) {
            SDL_WaitEvent(NULL);
        }
        const int64_t start_us = g_get_monotonic_time();
        is_stale |= is_moving(self);
        is_stale |= take_events(self, &presses);
        if (self->machine) {
            pace_work(&self->clock, self->machine, g_get_monotonic_time() + WORK_US);
        }
        if (is_stale) {
            draw(self, presses, transcript);
        }
        if (self->machine && self->machine->is_under_way) {
            seekable_work(self->machine, start_us + FRAME_US);
            if (!is_moving(self)) {
                draw(self, presses, transcript);
            }
        }
        const int64_t spare_us = start_us + FRAME_US - g_get_monotonic_time();
        if (is_stale && spare_us > 0) {
            g_usleep((gulong)spare_us);
        }
    }
}
