/* Buttons, LEDs and the serial console. */
#include "base/text.h"
#include "widgets.h"

enum { CELL_WIDTH = 84, CELL_HEIGHT = 88, FACE_HEIGHT = 54, FIELD_HEIGHT = 28, KEYS = 9 };

static unsigned count_parts(const panel *self)
{
    unsigned count = 0;
    for (unsigned pin = 0; pin < PAWL_PIN_COUNT; pin++) {
        count += self->parts.pins[pin].waveform != NULL;
    }
    return count;
}

static unsigned count_columns(float width)
{
    return (unsigned)MAX(width / CELL_WIDTH, 1);
}

static unsigned count_rows(const panel *self, float width)
{
    return (count_parts(self) + count_columns(width) - 1) / count_columns(width);
}

float view_board_height(const panel *self, box column)
{
    const unsigned room = (unsigned)MAX((column.h * 0.6F - CAPTION_HEIGHT) / CELL_HEIGHT, 1);
    const unsigned needed = count_rows(self, column.w - 2 * PADDING);
    return CAPTION_HEIGHT + GAP + (needed ? (float)MIN(needed, room) * CELL_HEIGHT : ROW_HEIGHT);
}

static void draw_led(panel *self, SDL_FPoint centre, bool is_lit)
{
    if (is_lit) {
        canvas_shape(self->paint, SHAPE_GLOW, centre, 84, INK_GREEN);
    }
    canvas_shape(self->paint, SHAPE_DISC, centre, 32, is_lit ? 0xFF2FA865 : INK_CONTROL);
    canvas_shape(self->paint, SHAPE_DISC, centre, 26, is_lit ? INK_GREEN : 0xFF16301F);
    canvas_shape(self->paint, SHAPE_GLOW, (SDL_FPoint){centre.x - 5, centre.y - 6}, 16,
                 faded(INK_TEXT, is_lit ? 0xFF : 0x50));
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
    const box body = {centre.x - 23, centre.y - 23, 46, 46};
    canvas_round(self->paint, body, RADIUS,
                 box_holds(body, self->pointer) ? INK_HOVER : INK_CONTROL);
    canvas_shape(self->paint, SHAPE_DISC, centre, 36, INK_WELL);
    canvas_shape(self->paint, SHAPE_DISC, centre, is_pressed ? 28 : 32,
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
    const SDL_FPoint centre = box_centre(cut_top(&cell, FACE_HEIGHT));
    if (on_pin->is_button) {
        draw_button(self, centre, pin, is_active);
    } else {
        draw_led(self, centre, is_active);
    }
    canvas_text(self->paint, cut_top(&cell, 18), (pen){FONT_BOLD, INK_TEXT, ALIGN_CENTRE},
                on_pin->waveform->of->name);
    canvas_printf(self->paint, cell, (pen){FONT_SMALL, INK_FAINT, ALIGN_CENTRE}, "pin %u %s", pin,
                  board_level(&self->parts, pin, self->machine->now) ? "high" : "low");
}

void view_board(panel *self, box area)
{
    area = widget_card(self, area, "BOARD", NULL);
    if (!count_parts(self)) {
        widget_placeholder(self, area, "No pin is claimed");
        return;
    }
    const unsigned columns = MIN(count_columns(area.w), count_parts(self));
    const rows list =
        widget_list(self, LIST_BOARD, area, CELL_HEIGHT, count_rows(self, area.w), -1);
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
