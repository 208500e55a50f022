/* Shares the window out among the views. */
#include "base/text.h"
#include "widgets.h"

#include <math.h>

enum { BAR_HEIGHT = 56, BANNER_HEIGHT = 30, KEY_ROW_HEIGHT = 24 };

/* Lays the keys out in rows, and returns their height. It draws them only if the area has one. */
static float list_keys(panel *self, box area)
{
    SDL_FPoint next = {0};
    for (const binding *each = actions_bindings(self); each->purpose || each->act; each++) {
        if (!each->keys) {
            continue;
        }
        const float cap = canvas_measure(self->paint, FONT_CAPTION, each->keys) + 10;
        const float width = cap + 5 + canvas_measure(self->paint, FONT_SMALL, each->purpose);
        if (next.x + width > area.w) {
            next = (SDL_FPoint){0, next.y + KEY_ROW_HEIGHT};
        }
        box entry = {area.x + next.x, area.y + next.y + 3, width, KEY_ROW_HEIGHT - 6};
        next.x += width + 14;
        if (area.h) {
            const box key = cut_left(&entry, cap);
            canvas_round(self->paint, key, 4, INK_CONTROL);
            canvas_text(self->paint, key, (pen){FONT_CAPTION, INK_TEXT, ALIGN_CENTRE}, each->keys);
            canvas_text(self->paint, entry, (pen){FONT_SMALL, INK_QUIET, ALIGN_RIGHT},
                        each->purpose);
        }
    }
    return next.y + KEY_ROW_HEIGHT;
}

static void draw_banner(panel *self, box area, const char *text, colour ink)
{
    g_autofree char *shown = text_one_line(text);
    canvas_round(self->paint, area, RADIUS, INK_WINDOW);
    canvas_round(self->paint, area, RADIUS, faded(ink, 0x38));
    canvas_text(self->paint, box_inset(area, PADDING, 0), (pen){FONT_BOLD, ink, ALIGN_LEFT}, shown);
}

static box take_top(box *area, float height)
{
    const box strip = cut_top(area, roundf(height));
    cut_top(area, GAP);
    return strip;
}

static box take_left(box *area, float width)
{
    const box strip = cut_left(area, roundf(width));
    cut_left(area, GAP);
    return strip;
}

static void draw_report(panel *self, box area)
{
    const result *ending = self->machine->ending;
    draw_banner(self, take_top(&area, BANNER_HEIGHT), ending->message ? ending->message : "Passed",
                INK_RED);
    widget_lines(self, LIST_REPORT, widget_card(self, area, "REPORT", "step back to see why"),
                 ending->report ? ending->report : "", false);
}

static box take_bottom(box *area, float height)
{
    const box strip = cut_bottom(area, roundf(height));
    cut_bottom(area, GAP);
    return strip;
}

/* Of the upper of two cards that share a column. */
static float list_height(box column, unsigned count)
{
    const float needed = CAPTION_HEIGHT + 2 * GAP + ROW_HEIGHT * (float)count;
    return CLAMP(needed, column.h * 0.36F, column.h * 0.68F);
}

static void draw_state(panel *self, box area)
{
    const bool has_steps = self->test->script->len > 0;
    if (self->machine->is_at_end) {
        if (has_steps) {
            view_steps(self, take_bottom(&area, area.h * 0.34F));
        }
        draw_report(self, area);
        return;
    }
    box middle = take_left(&area, area.w - CLAMP(area.w * 0.25F, 176, 380));
    view_tasks(self, has_steps
                         ? take_top(&middle, list_height(area, self->machine->state.tasks->len))
                         : middle);
    if (has_steps) {
        view_steps(self, middle);
    }
    view_objects(self, take_top(&area, list_height(area, view_objects_count(self))));
    view_timers(self, area);
}

static void draw_rig(panel *self, box area)
{
    view_bar(self, take_top(&area, BAR_HEIGHT));
    box upper = take_top(&area, MIN(area.h * 0.51F, 560));
    view_timeline(self, area);

    box side = take_left(&upper, CLAMP(upper.w * 0.21F, 194, 380));
    view_board(self, take_top(&side, view_board_height(self, side)));
    view_console(self, side);
    if (view_parts_has_any(self)) {
        view_parts(self, take_left(&upper, CLAMP(upper.w * 0.26F, 180, 340)));
    }
    draw_state(self, upper);
}

void panel_draw(panel *self, box window)
{
    box area = box_inset(window, GAP, GAP);
    const box keys = cut_bottom(&area, list_keys(self, (box){.w = area.w}));
    cut_bottom(&area, GAP / 2);
    list_keys(self, keys);
    if (self->race) {
        draw_banner(self, take_top(&area, BANNER_HEIGHT + GAP), self->race->message, INK_RED);
        view_race(self, area);
    } else {
        draw_rig(self, area);
    }
    if (self->notice) {
        const float width =
            MIN(canvas_measure(self->paint, FONT_BOLD, self->notice) + 2 * PADDING + 2, area.w);
        const box toast = {(window.w - width) / 2, keys.y - BANNER_HEIGHT - 2 * GAP, width,
                           BANNER_HEIGHT};
        draw_banner(self, toast, self->notice, self->is_notice_bad ? INK_RED : INK_GREEN);
    }
}
