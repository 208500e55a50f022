/* Buttons, LEDs and the serial console. */
#include "base/text.h"
#include "widgets.h"

enum { CELL_WIDTH = 84, CELL_HEIGHT = 88, FACE_HEIGHT = 54, FIELD_HEIGHT = 28, KEYS = 9 };
enum { ROOMY_MAX = 6, SMALL_CELL_WIDTH = 110, SMALL_CELL_HEIGHT = 28 };

static unsigned count_parts(const panel *self)
{
    unsigned count = 0;
    for (unsigned pin = 0; pin < PAWL_PIN_COUNT; pin++) {
        count += self->parts.pins[pin].waveform != NULL;
    }
    return count;
}

/* Many pins get a small face each, with the name beside it. */
static bool is_crowded(const panel *self)
{
    return count_parts(self) > ROOMY_MAX;
}

static float cell_height(const panel *self)
{
    return is_crowded(self) ? SMALL_CELL_HEIGHT : CELL_HEIGHT;
}

static unsigned count_columns(const panel *self, float width)
{
    return (unsigned)MAX(width / (is_crowded(self) ? SMALL_CELL_WIDTH : CELL_WIDTH), 1);
}

static unsigned count_rows(const panel *self, float width)
{
    return (count_parts(self) + count_columns(self, width) - 1) / count_columns(self, width);
}

float view_board_height(const panel *self, box column)
{
    const unsigned room = (unsigned)MAX((column.h * 0.6F - CAPTION_HEIGHT) / cell_height(self), 1);
    const unsigned needed = count_rows(self, column.w - 2 * PADDING);
    return CAPTION_HEIGHT + GAP +
           (needed ? (float)MIN(needed, room) * cell_height(self) : ROW_HEIGHT);
}

static void draw_led(panel *self, SDL_FPoint centre, bool is_lit)
{
    const float size = is_crowded(self) ? 0.5F : 1;
    if (is_lit) {
        canvas_shape(self->paint, SHAPE_GLOW, centre, 84 * size, INK_GREEN);
    }
    canvas_shape(self->paint, SHAPE_DISC, centre, 32 * size, is_lit ? 0xFF2FA865 : INK_CONTROL);
    canvas_shape(self->paint, SHAPE_DISC, centre, 26 * size, is_lit ? INK_GREEN : 0xFF16301F);
    canvas_shape(self->paint, SHAPE_GLOW, (SDL_FPoint){centre.x - 5 * size, centre.y - 6 * size},
                 16 * size, faded(INK_TEXT, is_lit ? 0xFF : 0x50));
}

/* The right mouse button latches, so that a button can stay down while time is stepped. */
static void click_button(panel *self, int pin)
{
    const bool unlatches =
        self->holds_right && board_is_active(&self->parts, self->machine, (unsigned)pin);
    (unlatches ? act_release : act_press)(self, pin);
}

static void unclick_button(panel *self, int pin)
{
    if (!self->holds_right) {
        act_release(self, pin);
    }
}

static void draw_button(panel *self, SDL_FPoint centre, unsigned pin, bool is_pressed)
{
    const float size = is_crowded(self) ? 0.55F : 1;
    const box body = box_inset((box){centre.x, centre.y, 0, 0}, -23 * size, -23 * size);
    canvas_round(self->paint, body, RADIUS,
                 box_holds(body, self->pointer) ? INK_HOVER : INK_CONTROL);
    canvas_shape(self->paint, SHAPE_DISC, centre, 36 * size, INK_WELL);
    canvas_shape(self->paint, SHAPE_DISC, centre, (is_pressed ? 28.0F : 32.0F) * size,
                 is_pressed ? INK_AMBER : 0xFF56637A);
    for (unsigned key = 0; key < KEYS; key++) {
        if (board_button(&self->parts, key) == (int)pin) {
            canvas_printf(self->paint, body,
                          (pen){FONT_BOLD, is_pressed ? INK_WINDOW : INK_TEXT, ALIGN_CENTRE}, "%u",
                          key + 1);
        }
    }
    widget_hotspot(self, (hotspot){body, .press = click_button, .release = unclick_button,
                                   .argument = (int)pin});
}

static void draw_part(panel *self, box cell, unsigned pin)
{
    const fitting *on_pin = &self->parts.pins[pin];
    const bool is_active = board_is_active(&self->parts, self->machine, pin);
    const SDL_FPoint centre = box_centre(is_crowded(self) ? cut_left(&cell, SMALL_CELL_HEIGHT + 2)
                                                          : cut_top(&cell, FACE_HEIGHT));
    if (on_pin->is_button) {
        draw_button(self, centre, pin, is_active);
    } else {
        draw_led(self, centre, is_active);
    }
    const alignment align = is_crowded(self) ? ALIGN_LEFT : ALIGN_CENTRE;
    canvas_text(self->paint, cut_top(&cell, is_crowded(self) ? 15 : 18),
                (pen){FONT_BOLD, INK_TEXT, align}, on_pin->waveform->of->name);
    const annotation *pwm =
        history_annotation(&self->machine->past, LANE_PWM, pin, self->machine->now);
    if (pwm) {
        canvas_text(self->paint, cell, (pen){FONT_SMALL, INK_GREEN, align}, pwm->text);
    } else {
        canvas_printf(self->paint, cell, (pen){FONT_SMALL, INK_FAINT, align}, "pin %u %s", pin,
                      board_level(&self->parts, pin, self->machine->now) ? "high" : "low");
    }
}

void view_board(panel *self, box area)
{
    area = widget_card(self, area, "BOARD", NULL);
    if (!count_parts(self)) {
        widget_placeholder(self, area, "No pin is claimed");
        return;
    }
    const unsigned columns = MIN(count_columns(self, area.w), count_parts(self));
    const rows list =
        widget_list(self, LIST_BOARD, area, cell_height(self), count_rows(self, area.w), -1);
    for (unsigned pin = 0, place = 0; pin < PAWL_PIN_COUNT; pin++) {
        if (!self->parts.pins[pin].waveform) {
            continue;
        }
        if (place / columns >= list.first && place / columns < list.end) {
            box cell = rows_box(list, place / columns);
            cell.w /= (float)columns;
            cell.x += cell.w * (float)(place % columns);
            draw_part(self, cell, pin);
        }
        place++;
    }
}

void view_console(panel *self, box area)
{
    const snapshot *state = &self->machine->state;
    g_autofree char *count = widget_count(state->output_size);
    g_autofree char *size = g_strconcat(count, state->output_size == 1 ? " byte" : " bytes", NULL);
    area = widget_card(self, area, "SERIAL", size);
    cut_bottom(&area, PADDING - GAP);
    widget_field(self, cut_bottom(&area, FIELD_HEIGHT), FIELD_CONSOLE, "Send a line", INK_FAINT);
    cut_bottom(&area, GAP / 2);

    g_autoptr(GString) output = g_string_new_len(state->output->str, (gssize)state->output->len);
    g_autofree char *text = text_printable(output->str, output->len, true);
    g_string_assign(output, text);
    g_string_replace(output, "\\r\n", "\n", 0);
    widget_lines(self, LIST_CONSOLE, area, output->str, true);
}
