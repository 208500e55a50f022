/* The parts that are neither buttons nor LEDs: their controls, and what they last moved. */
#include "base/text.h"
#include "scenario/control.h"
#include "widgets.h"

#include <math.h>

enum { KNOB = 12, VALUE_WIDTH = 76, SLIDER_STEPS = 200 };

/* A row is a part's title, one of its controls, or its latest transfer. */
enum { TITLE = PAWL_CONTROLS_MAX, TRAFFIC, ROWS_PER_PART };

static bool has_row(const part *owner, unsigned row)
{
    const pawl_control *control = control_at(owner, row);
    if (board_shows(owner)) {
        return false;
    }
    return row == TITLE || (row == TRAFFIC && owner->kind->bus != PAWL_ON_PINS) ||
           (control && !pawl_control_is_fixed(control) && !pawl_control_is_list(control));
}

/* Each is a part's number times ROWS_PER_PART, plus its row. */
static GArray *list_rows(const scenario *test)
{
    GArray *all = g_array_new(false, false, sizeof(unsigned));
    for (unsigned number = 1; number <= test->parts->len; number++) {
        for (unsigned i = 0; i < ROWS_PER_PART; i++) {
            const unsigned row = i == 0 ? TITLE : i <= PAWL_CONTROLS_MAX ? i - 1 : TRAFFIC;
            if (has_row(scenario_part_numbered(test, number), row)) {
                g_array_append_val(all, (unsigned){number * ROWS_PER_PART + row});
            }
        }
    }
    return all;
}

bool view_parts_has_any(const panel *self)
{
    g_autoptr(GArray) all = list_rows(self->test);
    return all->len;
}

static const annotation *latest(panel *self, lane_kind kind, uint64_t subject)
{
    return history_annotation(&self->machine->past, kind, subject, self->machine->now);
}

/* ---- Sliders ---- */

/* A rate has decades to cover, and no use for a fraction of a hertz. */
static bool is_logarithmic(const pawl_control *control)
{
    return control->unit == PAWL_UNIT_MILLIHERTZ || control->unit == PAWL_UNIT_MICROSECONDS;
}

static double scale(const pawl_control *control, double value)
{
    return is_logarithmic(control) ? log1p(value / 1000) : value;
}

static float share_of(const part *owner, const pawl_control *control, int32_t value)
{
    const pawl_bounds bounds = control_bounds(owner, control);
    const double least = scale(control, bounds.least), most = scale(control, bounds.most);
    return (float)CLAMP((scale(control, value) - least) / (most - least), 0, 1);
}

/* Rounded to what a person would type. */
static int32_t value_at(const part *owner, const pawl_control *control, box rail, float x)
{
    const pawl_bounds bounds = control_bounds(owner, control);
    const double least = scale(control, bounds.least), most = scale(control, bounds.most);
    const double place = least + (most - least) * CLAMP((x - rail.x) / rail.w, 0, 1);
    const double exact = is_logarithmic(control) ? 1000 * expm1(place) : place;
    const double span = is_logarithmic(control) ? exact * 10 : most - least;
    const double step = pow(10, floor(log10(fmax(span / SLIDER_STEPS, 1))));
    return (int32_t)CLAMP(round(exact / step) * step, bounds.least, bounds.most);
}

static void let_go(panel *self, int row)
{
    const part *owner = scenario_part_numbered(self->test, (unsigned)row / ROWS_PER_PART);
    const unsigned index = (unsigned)row % ROWS_PER_PART;
    const box rail = box_inset(self->held.area, KNOB / 2.0F, 0);
    act_set_control(self, owner, index,
                    value_at(owner, control_at(owner, index), rail, self->pointer.x));
}

/* The run starts anew for each input, so it waits for the release. */
static void take_hold(panel *self G_GNUC_UNUSED, int row G_GNUC_UNUSED)
{
}

/* Returns the value that it shows. */
static int32_t draw_slider(panel *self, box area, const part *owner, unsigned index, int32_t value)
{
    const pawl_control *control = control_at(owner, index);
    const int row = (int)(owner->number * ROWS_PER_PART + index);
    const box rail = box_inset(area, KNOB / 2.0F, area.h / 2 - 2);
    if (self->held.release == let_go && self->held.argument == row) {
        value = value_at(owner, control, rail, self->pointer.x);
    }
    const float length = rail.w * share_of(owner, control, value);
    canvas_round(self->paint, rail, 2, INK_CONTROL);
    canvas_round(self->paint, (box){rail.x, rail.y, length, rail.h}, 2, INK_AMBER);
    canvas_shape(self->paint, SHAPE_DISC, (SDL_FPoint){rail.x + length, box_centre(rail).y}, KNOB,
                 INK_TEXT);
    widget_hotspot(self, (hotspot){area, .press = take_hold, .release = let_go, .argument = row});
    return value;
}

/* ---- Rows ---- */

static void draw_control(panel *self, box row, const part *owner, unsigned index)
{
    const pawl_control *control = control_at(owner, index);
    const annotation *changed = latest(self, LANE_CONTROL, owner->number << 8 | index);
    int32_t value = changed        ? changed->value
                    : control->get ? control->initial
                                   : *pawl_control_field(owner->state, control);
    g_autofree char *name = control_name(control);
    canvas_text(self->paint, cut_left(&row, row.w * 0.34F),
                (pen){FONT_SMALL, INK_QUIET, ALIGN_LEFT}, name);
    const box number = cut_right(&row, VALUE_WIDTH);
    const pawl_bounds bounds = control_bounds(owner, control);
    if (control->access == PAWL_SETTABLE && bounds.least < bounds.most && bounds.most < INT32_MAX) {
        value = draw_slider(self, row, owner, index, value);
    }
    g_autofree char *text = control_format(control, value);
    canvas_text(self->paint, number, (pen){FONT_SMALL, INK_TEXT, ALIGN_RIGHT}, text);
}

static void draw_title(panel *self, box row, const part *owner)
{
    g_autofree char *name = text_one_line(owner->name);
    g_autofree char *kind = text_one_line(owner->kind->name);
    cut_left(&row,
             canvas_text(self->paint, row, (pen){FONT_BOLD, INK_TEXT, ALIGN_LEFT}, name) + GAP);
    const pen faint = {FONT_SMALL, INK_FAINT, ALIGN_RIGHT};
    if (owner->wiring.address) {
        canvas_printf(self->paint, row, faint, "%s at 0x%02X", kind, owner->wiring.address);
    } else if (owner->pin < PAWL_PIN_COUNT) {
        canvas_printf(self->paint, row, faint, "%s on pin %u", kind, owner->pin);
    } else {
        canvas_text(self->paint, row, faint, kind);
    }
}

static void draw_traffic(panel *self, box row, const part *owner)
{
    const annotation *last = latest(
        self, owner->kind->bus == PAWL_ON_SERIAL ? LANE_PART_HEARS : LANE_TRANSFER, owner->number);
    canvas_text(self->paint, row, (pen){FONT_CODE, last ? INK_TEAL : INK_FAINT, ALIGN_LEFT},
                last ? last->text : "nothing yet");
}

void view_parts(panel *self, box area)
{
    area = widget_card(self, area, "PARTS", NULL);
    g_autoptr(GArray) all = list_rows(self->test);
    const float height = widget_row_height(area, all->len);
    const rows list = widget_list(self, LIST_PARTS, area, height, all->len, -1);
    for (unsigned i = list.first; i < list.end; i++) {
        const unsigned row = g_array_index(all, unsigned, i) % ROWS_PER_PART;
        const part *owner =
            scenario_part_numbered(self->test, g_array_index(all, unsigned, i) / ROWS_PER_PART);
        if (row == TITLE) {
            draw_title(self, rows_box(list, i), owner);
        } else if (row == TRAFFIC) {
            draw_traffic(self, rows_box(list, i), owner);
        } else {
            draw_control(self, rows_box(list, i), owner, row);
        }
    }
}
