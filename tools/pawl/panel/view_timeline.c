/* Waveforms and lanes. Drawing goes from one pixel to the next, so its cost does not grow with the
   number of events. */
#include "base/text.h"
#include "viewport.h"
#include "widgets.h"

#include <math.h>

enum { RULER_HEIGHT = 24, SNAP_POINTS = 8, LEAST_LANE = 12, LEAST_ROOMY_LANE = 20, MOST_LANE = 34 };

static colour ink_of(const panel *self, const lane *of)
{
    static const colour tasks[] = {INK_BLUE, INK_VIOLET, INK_TEAL, INK_PINK};
    switch (of->kind) {
    case LANE_PIN:
        return self->parts.pins[of->subject % PAWL_PIN_COUNT].is_button ? INK_AMBER : INK_GREEN;
    case LANE_PWM:
        return INK_GREEN;
    case LANE_CONTROL:
        return INK_AMBER;
    case LANE_TRANSFER ... LANE_PART_SAYS:
        return INK_TEAL;
    case LANE_THREAD:
    case LANE_TASK:
        return tasks[of->index % G_N_ELEMENTS(tasks)];
    case LANE_HANDLER:
        return INK_RED;
    default:
        return INK_QUIET;
    }
}

/* ---- Lanes ---- */

/* Marks that lie too close together to be told apart. */
typedef struct {
    float left, right;
    unsigned end;
} cluster;

/* The one that starts at that mark. Marks within `reach` of one another merge. */
static cluster cluster_at(const viewport *view, const series *line, unsigned index, float reach)
{
    const float limit = view->plot.x + view->plot.w;
    cluster found = {.left = viewport_x(view, series_mark(line, index)->time_us), .end = index};
    for (float next = found.left;;) {
        const uint64_t beyond_us = (uint64_t)fmax(viewport_time(view, next + reach), 0) + 1;
        found.end = series_find_time(line, found.end + 1, beyond_us);
        found.right = viewport_x(view, series_mark(line, found.end - 1)->time_us);
        if (found.end == line->marks->len || found.right > limit) {
            return found;
        }
        next = viewport_x(view, series_mark(line, found.end)->time_us);
        if (next > found.right + reach) {
            return found;
        }
    }
}

/* A wide one would glare. */
static colour ink_of_cluster(cluster marks, colour ink)
{
    return marks.right - marks.left > GAP ? faded(ink, 0xA0) : ink;
}

static unsigned first_in_view(const viewport *view, const series *line)
{
    return series_find_time(line, 0, (uint64_t)ceil(fmax(view->start_us, 0)));
}

static bool is_in_view(const viewport *view, const series *line, unsigned index)
{
    return index < line->marks->len &&
           (double)series_mark(line, index)->time_us <= view->start_us + view->span_us;
}

static void draw_level(panel *self, box stretch, bool level, bool is_waveform, colour ink)
{
    if (stretch.w <= 0) {
        return;
    }
    if (level) {
        canvas_fill(self->paint, stretch, faded(ink, is_waveform ? 0x2A : 0x90));
    }
    if (is_waveform) {
        canvas_fill(self->paint, (level ? cut_top : cut_bottom)(&stretch, 1), ink);
    }
}

/* A pin's waveform, or else a bar for each stretch of time that is spent. */
static void draw_levels(panel *self, box row, const series *line, bool is_waveform, colour ink)
{
    const viewport *view = &self->view;
    const history *past = &self->machine->past;
    const float pixel = canvas_pixel(self->paint);
    float x = fmaxf(viewport_x(view, past->first_us), row.x);
    unsigned index = first_in_view(view, line);
    while (is_in_view(view, line, index)) {
        const cluster edges = cluster_at(view, line, index, pixel);
        draw_level(self, (box){x, row.y, edges.left - x, row.h}, series_level(line, index),
                   is_waveform, ink);
        canvas_fill(self->paint, (box){edges.left, row.y, edges.right - edges.left + 1, row.h},
                    is_waveform ? ink_of_cluster(edges, ink) : faded(ink, 0x90));
        x = edges.right + 1;
        index = edges.end;
    }
    const float end = fminf(viewport_x(view, past->last_us), row.x + row.w);
    draw_level(self, (box){x, row.y, end - x, row.h}, series_level(line, index), is_waveform, ink);
}

static void draw_ticks(panel *self, box row, const series *line, colour ink)
{
    const float width = 3;
    for (unsigned index = first_in_view(&self->view, line); is_in_view(&self->view, line, index);) {
        const cluster ticks = cluster_at(&self->view, line, index, width);
        canvas_fill(self->paint,
                    (box){ticks.left - 1, row.y, ticks.right - ticks.left + width, row.h},
                    ink_of_cluster(ticks, ink));
        index = ticks.end;
    }
}

/* Each transfer is a bar. What a mark has to say stands behind it, where there is room. */
static void draw_annotations(panel *self, box row, box band, const track *one, colour ink)
{
    enum { LEAST_ROOM = 40 };
    const viewport *view = &self->view;
    const series *line = &one->events;
    for (unsigned index = first_in_view(view, line); is_in_view(view, line, index);) {
        const cluster marks = cluster_at(view, line, index, GAP);
        const uint64_t end_us = series_mark(line, index)->time_us;
        const uint64_t length_us = one->of->kind == LANE_TRANSFER
                                       ? (uint32_t)series_annotation(line, index + 1)->value
                                       : 0;
        const float left = viewport_x(view, end_us - MIN(end_us, length_us));
        canvas_fill(self->paint, (box){left, band.y, marks.left - left, band.h}, faded(ink, 0x70));
        index = marks.end;
        const float limit = is_in_view(view, line, index)
                                ? viewport_x(view, series_mark(line, index)->time_us)
                                : row.x + row.w;
        const box room = {marks.right + 5, row.y, limit - marks.right - GAP, row.h};
        if (room.w >= LEAST_ROOM) {
            canvas_text(self->paint, room, (pen){FONT_SMALL, ink, ALIGN_LEFT},
                        series_annotation(line, index)->text);
        }
    }
}

static void draw_lane(panel *self, box row, const track *one)
{
    const colour ink = ink_of(self, one->of);
    const box band = box_inset(row, 0, roundf(row.h * 0.22F));
    if (one->of->kind == LANE_PIN) {
        draw_levels(self, band, &one->events, true, ink);
        return;
    }
    if (one->events.annotations) {
        draw_annotations(self, row, band, one, ink);
    } else {
        canvas_fill(self->paint, (box){row.x, row.y + roundf(row.h / 2), row.w, 0}, INK_RULE);
    }
    draw_levels(self, band, &one->busy, false, ink);
    draw_ticks(self, band, &one->events, ink);
}

/* ---- The mouse ---- */

static void scrub(panel *self, int unused G_GNUC_UNUSED)
{
    const box plot = self->view.plot;
    act_seek(self, viewport_instant(&self->view, CLAMP(self->pointer.x, plot.x, plot.x + plot.w)));
}

static void zoom(panel *self, int unused G_GNUC_UNUSED)
{
    viewport_zoom(&self->view, viewport_time(&self->view, self->pointer.x), self->turned);
}

static const track *track_under_pointer(const panel *self)
{
    const viewport *view = &self->view;
    history *past = &self->machine->past;
    const unsigned row =
        view->first_lane + (unsigned)(fmaxf(self->pointer.y - view->plot.y, 0) / view->lane_height);
    return row < past->shown->len ? history_track(past, past->shown->pdata[row]) : NULL;
}

/* The time under the pointer, or that of a mark beside it. */
static uint64_t snapped_time(const panel *self)
{
    const viewport *view = &self->view;
    const uint64_t exact_us = viewport_instant(view, self->pointer.x);
    uint64_t best_us = exact_us;
    float best_distance = SNAP_POINTS;
    const track *hovered = track_under_pointer(self);
    for (size_t i = 0; hovered && i < 2; i++) {
        const series *line = i ? &hovered->busy : &hovered->events;
        const unsigned after = series_find_time(line, 0, exact_us);
        for (unsigned j = MAX(after, 1) - 1; j <= after && j < line->marks->len; j++) {
            const uint64_t time_us = series_mark(line, j)->time_us;
            const float distance = fabsf(viewport_x(view, time_us) - self->pointer.x);
            if (distance < best_distance) {
                best_distance = distance;
                best_us = time_us;
            }
        }
    }
    return best_us;
}

static void grab(panel *self, int unused G_GNUC_UNUSED)
{
    if (self->holds_right) {
        self->view.measured_us[0] = self->view.measured_us[1] = snapped_time(self);
    }
}

static void drag(panel *self, int unused G_GNUC_UNUSED)
{
    if (self->holds_right) {
        self->view.measured_us[1] = snapped_time(self);
    } else {
        viewport_pan(&self->view, self->moved.x);
    }
}

/* ---- Across all lanes ---- */

static void draw_ruler(panel *self, box ruler)
{
    const viewport *view = &self->view;
    g_autofree char *sample = text_duration(viewport_instant(view, ruler.x + ruler.w));
    const uint64_t tick_us = viewport_tick(view, fmaxf(80, 7 * (float)strlen(sample)));
    for (uint64_t time_us = viewport_instant(view, ruler.x) / tick_us * tick_us;
         viewport_x(view, time_us) < ruler.x + ruler.w; time_us += tick_us) {
        const float x = viewport_x(view, time_us);
        g_autofree char *label = text_duration(time_us);
        canvas_fill(self->paint, (box){x, ruler.y + 6, 0, ruler.h + view->plot.h - 6}, INK_RULE);
        if (x >= ruler.x &&
            x + 8 + canvas_measure(self->paint, FONT_SMALL, label) < ruler.x + ruler.w) {
            canvas_text(self->paint, (box){x + 8, ruler.y, ruler.w, ruler.h},
                        (pen){FONT_SMALL, INK_QUIET, ALIGN_LEFT}, label);
        }
    }
}

static void draw_tag(panel *self, float centre, float y, const char *text, colour ink)
{
    const box plot = self->view.plot;
    const float width = widget_chip_width(self, text);
    const box tag = {CLAMP(centre - width / 2, plot.x, plot.x + plot.w - width), y + 3, width, 18};
    canvas_round(self->paint, tag, 4, ink);
    canvas_text(self->paint, tag, (pen){FONT_CAPTION, INK_WINDOW, ALIGN_CENTRE}, text);
}

static void draw_cursors(panel *self, box ruler)
{
    const viewport *view = &self->view;
    const box plot = view->plot;
    const uint64_t from_us = MIN(view->measured_us[0], view->measured_us[1]);
    const uint64_t to_us = MAX(view->measured_us[0], view->measured_us[1]);
    const float left = fmaxf(viewport_x(view, from_us), plot.x - 1);
    const float right = fminf(viewport_x(view, to_us), plot.x + plot.w);
    if (from_us < to_us && left <= right) {
        g_autofree char *length = text_duration(to_us - from_us);
        g_autofree char *text = g_strconcat("Δ ", length, NULL);
        canvas_fill(self->paint, (box){left, plot.y, right - left, plot.h}, faded(INK_TEAL, 0x18));
        canvas_fill(self->paint, (box){left, plot.y, 1, plot.h}, INK_TEAL);
        canvas_fill(self->paint, (box){right, plot.y, 1, plot.h}, INK_TEAL);
        draw_tag(self, (left + right) / 2, plot.y + 4, text, INK_TEAL);
    }
    if (box_holds(plot, self->pointer) && !self->held.area.w) {
        const uint64_t time_us = snapped_time(self);
        g_autofree char *text = text_duration(time_us);
        canvas_fill(self->paint, (box){viewport_x(view, time_us), plot.y, 1, plot.h}, INK_FAINT);
        draw_tag(self, viewport_x(view, time_us), ruler.y, text, INK_QUIET);
    }
}

static void draw_playhead(panel *self, box ruler)
{
    const seekable_run *machine = self->machine;
    const box plot = self->view.plot;
    const bool is_scrubbing = self->held.drag == scrub && machine->is_under_way;
    const float x =
        viewport_x(&self->view, is_scrubbing ? machine->wanted.time_us : machine->now.time_us);

    /* What has not happened yet is dimmed. */
    const float left = fmaxf(x + 2, plot.x);
    const float right = plot.x + plot.w;
    if (left < right && machine->now.time_us < machine->past.last_us) {
        canvas_fill(self->paint, (box){left, plot.y, right - left, plot.h}, faded(INK_WELL, 0x90));
    }
    if (machine->ending) {
        const float end = viewport_x(&self->view, machine->ending->time_us);
        canvas_fill(self->paint, (box){end - 1, plot.y, 3, plot.h}, INK_RED);
    }
    canvas_fill(self->paint, (box){x, ruler.y + ruler.h / 2, 1, ruler.h / 2 + plot.h}, INK_TEXT);
    canvas_round(self->paint, (box){x - 4, ruler.y + 4, 9, 15}, 4, INK_TEXT);
}

static int row_of(const history *past, const track *one)
{
    unsigned row = 0;
    return one && g_ptr_array_find(past->shown, one->of, &row) ? (int)row : -1;
}

static float room_for_thread_names(panel *self)
{
    const GPtrArray *shown = self->machine->past.shown;
    for (unsigned i = 0; i < shown->len; i++) {
        if (((const lane *)shown->pdata[i])->kind == LANE_THREAD) {
            return roundf(canvas_measure(self->paint, FONT_BODY, "thread "));
        }
    }
    return 0;
}

void view_timeline(panel *self, box area)
{
    history *past = &self->machine->past;
    viewport *view = &self->view;
    area = widget_card(self, area, "TIMELINE",
                       "drag the ruler to scrub  ·  drag to pan  ·  wheel to zoom  ·  "
                       "right-drag to measure");
    const float names = CLAMP(roundf(area.w * 0.09F), 100, 160) + room_for_thread_names(self);
    box ruler = cut_top(&area, RULER_HEIGHT);
    cut_left(&ruler, names);
    view->plot = (box){ruler.x, area.y, ruler.w, area.h};
    if (self->held.drag != scrub) {
        viewport_follow(view, self->machine->now.time_us);
    }

    const float height =
        CLAMP(floorf(area.h / (float)MAX(past->shown->len, 1)), LEAST_LANE, MOST_LANE);
    const int latest = self->clock.is_running || self->machine->is_at_end
                           ? -1
                           : row_of(past, history_latest(past, self->machine->now));
    const rows list = widget_list(self, LIST_LANES, area, height, past->shown->len, latest);
    const box canvas_area = {ruler.x, ruler.y, ruler.w, ruler.h + area.h};
    canvas_round(self->paint, canvas_area, 4, INK_WELL);
    view->first_lane = list.first;
    view->lane_height = height;
    for (unsigned i = list.first; i < list.end; i++) {
        const lane *of = past->shown->pdata[i];
        box row = rows_box(list, i);
        if ((int)i == latest) {
            widget_highlight(self, row, ink_of(self, of));
        }
        canvas_text(
            self->paint, cut_left(&row, names - GAP),
            (pen){height < LEAST_ROOMY_LANE ? FONT_SMALL : FONT_BODY, ink_of(self, of), ALIGN_LEFT},
            of->name);
    }

    canvas_clip(self->paint, &canvas_area);
    draw_ruler(self, ruler);
    for (unsigned i = list.first; i < list.end; i++) {
        box row = rows_box(list, i);
        cut_left(&row, names);
        draw_lane(self, row, history_track(past, past->shown->pdata[i]));
    }
    draw_playhead(self, ruler);
    draw_cursors(self, ruler);
    canvas_clip(self->paint, NULL);

    widget_hotspot(self, (hotspot){ruler, .press = scrub, .drag = scrub, .wheel = zoom});
    widget_hotspot(self, (hotspot){view->plot, .press = grab, .drag = drag, .wheel = zoom});
}
