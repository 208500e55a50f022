#include "widgets.h"

#include "source.h"

#include <inttypes.h>

void widget_hotspot(panel *self, hotspot spot)
{
    g_array_append_val(self->hotspots, spot);
}

box widget_card(panel *self, box area, const char *title, const char *remark)
{
    canvas_round(self->paint, area, RADIUS, INK_CARD);
    box inside = box_inset(area, PADDING, 0);
    box caption = cut_top(&inside, CAPTION_HEIGHT);
    cut_left(&caption,
             canvas_text(self->paint, caption, (pen){FONT_CAPTION, INK_QUIET, ALIGN_LEFT}, title) +
                 GAP);
    if (remark) {
        canvas_text(self->paint, caption, (pen){FONT_SMALL, INK_FAINT, ALIGN_RIGHT}, remark);
    }
    cut_bottom(&inside, GAP);
    return inside;
}

void widget_button(panel *self, box area, action *press, int argument)
{
    canvas_round(self->paint, area, 6, box_holds(area, self->pointer) ? INK_HOVER : INK_CONTROL);
    widget_hotspot(self, (hotspot){area, .press = press, .argument = argument});
}

float widget_chip_width(panel *self, const char *word)
{
    return canvas_measure(self->paint, FONT_CAPTION, word) + 2 * GAP;
}

void widget_chip(panel *self, box area, const char *word, colour ink)
{
    const float height = 18;
    const box pill = {area.x, area.y + (area.h - height) / 2,
                      MIN(widget_chip_width(self, word), area.w), height};
    canvas_round(self->paint, pill, height / 2, faded(ink, 0x28));
    canvas_text(self->paint, pill, (pen){FONT_CAPTION, ink, ALIGN_CENTRE}, word);
}

void widget_field(panel *self, box area, field which, const char *resting, colour resting_ink)
{
    const bool has_focus = self->focus == which;
    canvas_round(self->paint, area, 6, has_focus ? INK_BLUE : INK_CONTROL);
    canvas_round(self->paint, box_inset(area, 1, 1), 5, INK_WELL);
    widget_hotspot(self, (hotspot){area, .press = act_focus, .argument = (int)which});
    const box inside = box_inset(area, GAP, 6);
    if (!has_focus) {
        canvas_text(self->paint, inside, (pen){FONT_CODE, resting_ink, ALIGN_LEFT}, resting);
        return;
    }
    const long fitting_letters = (long)(inside.w / canvas_measure(self->paint, FONT_CODE, "0")) - 1;
    const long hidden = MAX(g_utf8_strlen(self->typed->str, -1) - MAX(fitting_letters, 0), 0);
    const float width = canvas_text(self->paint, inside, (pen){FONT_CODE, INK_TEXT, ALIGN_LEFT},
                                    g_utf8_offset_to_pointer(self->typed->str, hidden));
    canvas_fill(self->paint, (box){inside.x + width + 1, inside.y, 1, inside.h}, INK_BLUE);
}

void widget_placeholder(panel *self, box area, const char *text)
{
    canvas_text(self->paint, cut_top(&area, ROW_HEIGHT), (pen){FONT_BODY, INK_FAINT, ALIGN_LEFT},
                text);
}

float widget_row_height(box area, unsigned count)
{
    return CLAMP((float)(int)(area.h / (float)MAX(count, 1)), CODE_HEIGHT, ROW_HEIGHT);
}

rows widget_list(panel *self, list_name name, box area, float height, unsigned count, int tracked)
{
    scroll *place = &self->scrolls[name];
    const int room = MAX((int)((area.h + 1) / height), 0);
    if (tracked >= 0 && (tracked + 1 != place->tracked || room != place->room) &&
        (tracked < place->first || tracked >= place->first + room)) {
        place->first = tracked - room / 2;
    }
    place->tracked = tracked + 1;
    place->room = room;
    place->first = CLAMP(place->first, 0, MAX((int)count - room, 0));
    if (room && (int)count > room) {
        const float length = MAX(area.h * (float)room / (float)count, PADDING);
        const float share = (float)place->first / (float)((int)count - room);
        const box thumb = {area.x + area.w + 5, area.y + share * (area.h - length), 4, length};
        canvas_round(self->paint, thumb, 2, INK_HOVER);
    }
    widget_hotspot(self, (hotspot){area, .wheel = act_scroll, .argument = (int)name});
    return (rows){area, height, (unsigned)place->first,
                  MIN((unsigned)(place->first + room), count)};
}

void widget_highlight(panel *self, box row, colour ink)
{
    const box wide = box_inset(row, -PADDING, 0);
    canvas_fill(self->paint, wide, faded(ink, 0x20));
    canvas_fill(self->paint, (box){wide.x, wide.y, 3, wide.h}, ink);
}

void widget_source(panel *self, box area, const char *path, unsigned line, colour ink)
{
    const GPtrArray *lines = sources_lines(self->sources, path);
    if (!lines->len) {
        widget_placeholder(self, area, "The file cannot be read");
    }
    const rows list = widget_list(self, LIST_SOURCE, area, CODE_HEIGHT, lines->len, (int)line - 1);
    g_autofree char *widest = g_strdup_printf("%u", lines->len);
    const float gutter = canvas_measure(self->paint, FONT_CODE, widest) + 2;
    for (unsigned i = list.first; i < list.end; i++) {
        box row = rows_box(list, i);
        const bool is_marked = i + 1 == line;
        if (is_marked) {
            widget_highlight(self, row, ink);
        }
        canvas_printf(self->paint, cut_left(&row, gutter),
                      (pen){FONT_CODE, is_marked ? ink : INK_FAINT, ALIGN_RIGHT}, "%u", i + 1);
        cut_left(&row, GAP);
        canvas_text(self->paint, row,
                    (pen){FONT_CODE, is_marked ? INK_TEXT : INK_QUIET, ALIGN_LEFT},
                    lines->pdata[i]);
    }
}

/* Where each row starts, and then where the text ends. */
static GPtrArray *wrap(const char *text, unsigned columns)
{
    GPtrArray *starts = g_ptr_array_new();
    while (*text) {
        g_ptr_array_add(starts, (void *)text);
        const char *last_word = NULL;
        for (unsigned column = 0; *text && *text != '\n' && column < columns; column++) {
            last_word = *text == ' ' && column > columns / 2 ? text + 1 : last_word;
            text = g_utf8_next_char(text);
        }
        if (*text == '\n') {
            text++;
        } else if (*text && last_word) {
            text = last_word;
        }
    }
    g_ptr_array_add(starts, (void *)text);
    return starts;
}

void widget_lines(panel *self, list_name name, box area, const char *text, bool keeps_to_end)
{
    const float letter = canvas_measure(self->paint, FONT_CODE, "0000000000") / 10;
    g_autoptr(GPtrArray) starts = wrap(text, (unsigned)MAX(area.w / letter - 1, 1));
    const unsigned count = starts->len - 1;
    const rows list =
        widget_list(self, name, area, CODE_HEIGHT, count, keeps_to_end ? (int)count - 1 : -1);
    for (unsigned i = list.first; i < list.end; i++) {
        const char *start = starts->pdata[i];
        g_autofree char *line = g_strndup(start, (size_t)((char *)starts->pdata[i + 1] - start));
        canvas_text(self->paint, rows_box(list, i), (pen){FONT_CODE, INK_TEXT, ALIGN_LEFT},
                    g_strchomp(line));
    }
}

char *widget_count(uint64_t count)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%" PRIu64, count);
    for (gssize place = (gssize)text->len - 3; place > 0; place -= 3) {
        g_string_insert_c(text, place, ',');
    }
    return g_string_free(text, false);
}

const char *widget_file_name(const char *path)
{
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}
