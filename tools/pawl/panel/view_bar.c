/* The clock, and the controls that move it. */
#include "base/text.h"
#include "widgets.h"

#include <inttypes.h>

enum { CONTROL_HEIGHT = 32, ARROW_WIDTH = 26, SLOW_US = 500000 };

static void draw_clock(panel *self, box area)
{
    const moment now = self->machine->now;
    const uint64_t seconds = now.time_us / G_USEC_PER_SEC;
    const unsigned micros = now.time_us % G_USEC_PER_SEC;
    const pen digits = {FONT_CLOCK, INK_TEXT, ALIGN_LEFT};
    area = box_inset(area, 0, 6);
    canvas_printf(self->paint, cut_top(&area, 27), digits, "%" PRIu64 ":%02u:%02u.%03u %03u",
                  seconds / 3600, (unsigned)(seconds / 60 % 60), (unsigned)(seconds % 60),
                  micros / 1000, micros % 1000);

    g_autofree char *count = widget_count(now.events);
    const track *latest = history_latest(&self->machine->past, now);
    const pen remark = {FONT_SMALL, INK_QUIET, ALIGN_LEFT};
    if (latest && !self->machine->is_at_end) {
        canvas_printf(self->paint, area, remark, "at event %s: %s", count, latest->of->name);
    } else {
        canvas_printf(self->paint, area, remark, "after %s event%s", count,
                      now.events == 1 ? "" : "s");
    }
}

static void draw_run_button(panel *self, box area)
{
    const SDL_FPoint centre = box_centre(area);
    canvas_round(self->paint, area, 6, box_holds(area, self->pointer) ? 0xFF85BEFF : INK_BLUE);
    widget_hotspot(self, (hotspot){area, .press = act_run_or_pause});
    if (self->clock.is_running) {
        canvas_fill(self->paint, (box){centre.x - 6, centre.y - 7, 4, 14}, INK_WINDOW);
        canvas_fill(self->paint, (box){centre.x + 2, centre.y - 7, 4, 14}, INK_WINDOW);
    } else {
        canvas_shape(self->paint, SHAPE_FORWARD, (SDL_FPoint){centre.x + 1, centre.y}, 16,
                     INK_WINDOW);
    }
}

static void draw_arrow(panel *self, box area, action *act, int direction)
{
    widget_button(self, area, act, direction);
    canvas_shape(self->paint, direction > 0 ? SHAPE_FORWARD : SHAPE_BACK, box_centre(area), 10,
                 INK_TEXT);
}

/* A pair of arrows, taken from the strip. Returns the room between them. */
static box draw_stepper(panel *self, box *strip, float width, action *act)
{
    cut_left(strip, GAP);
    box area = cut_left(strip, width + 2 * ARROW_WIDTH);
    canvas_round(self->paint, area, 6, INK_CONTROL);
    draw_arrow(self, cut_left(&area, ARROW_WIDTH), act, -1);
    draw_arrow(self, cut_right(&area, ARROW_WIDTH), act, 1);
    return area;
}

static const char *describe_status(const panel *self, colour *ink)
{
    const seekable_run *machine = self->machine;
    *ink = INK_QUIET;
    if (machine->is_under_way && g_get_monotonic_time() - machine->set_out_us > SLOW_US) {
        *ink = INK_AMBER;
        return "Firmware is busy";
    }
    if (machine->is_at_end) {
        *ink = INK_RED;
        return "Failed";
    }
    if (self->clock.is_running) {
        *ink = INK_GREEN;
        return "Running";
    }
    if (machine->state.activity == PAWL_FIRMWARE_EXITED) {
        return "main has returned";
    }
    return machine->next_due_us > INPUTS_HORIZON_US ? "Waits for input" : "Paused";
}

void view_bar(panel *self, box area)
{
    canvas_round(self->paint, area, RADIUS, INK_CARD);
    area = box_inset(area, PADDING, 0);
    const bool is_roomy = area.w > 1000;
    draw_clock(self, cut_left(&area, is_roomy ? 236 : 192));

    box strip = box_inset(area, 0, (area.h - CONTROL_HEIGHT) / 2);
    const pen label = {FONT_BODY, INK_TEXT, ALIGN_CENTRE};
    draw_run_button(self, cut_left(&strip, is_roomy ? 52 : 36));
    canvas_text(self->paint, draw_stepper(self, &strip, 54, act_change_speed), label,
                pace_name(&self->clock));
    canvas_text(self->paint, draw_stepper(self, &strip, 40, act_step_event), label, "event");
    canvas_text(self->paint, draw_stepper(self, &strip, 28, act_step_poll), label, "poll");
    g_autofree char *step = text_duration(self->step_us);
    widget_field(self, box_inset(draw_stepper(self, &strip, 68, act_step_time), 0, 3), FIELD_STEP,
                 step, INK_TEXT);

    if (is_roomy) {
        const box save = cut_right(&strip, 112);
        widget_button(self, save, act_save, 0);
        canvas_text(self->paint, save, label, "Save scenario");
        cut_right(&strip, PADDING);
    }
    cut_left(&strip, GAP);
    colour ink;
    const char *status = describe_status(self, &ink);
    widget_chip(self, cut_right(&strip, widget_chip_width(self, status)), status, ink);
}
