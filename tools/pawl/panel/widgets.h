/* What the views are made of. Each draws itself, and notes where it answers to the mouse. */
#pragma once

#include "actions.h"
#include "theme.h"

void widget_hotspot(panel *self, hotspot spot);

/* Returns the room below the title. The remark may be null. */
box widget_card(panel *self, box area, const char *title, const char *remark);

/* The background of something to click. */
void widget_button(panel *self, box area, action *press, int argument);

/* A word on a tinted pill at the left of the area. */
void widget_chip(panel *self, box area, const char *word, colour ink);
float widget_chip_width(panel *self, const char *word);

/* A line to type in, which shows `resting` unless it has the focus. */
void widget_field(panel *self, box area, field which, const char *resting, colour resting_ink);

/* What stands in an empty list. */
void widget_placeholder(panel *self, box area, const char *text);

/* The rows of a list that are in view. */
typedef struct {
    box area;
    float height;
    unsigned first, end;
} rows;

/* Rows move closer together if that lets so many fit. */
float widget_row_height(box area, unsigned count);

/* Scrolls to the row `tracked` whenever that changes; -1 is none. */
rows widget_list(panel *self, list_name name, box area, float height, unsigned count, int tracked);

static inline box rows_box(rows list, unsigned index)
{
    return (box){list.area.x, list.area.y + (float)(index - list.first) * list.height, list.area.w,
                 list.height};
}

/* Tints a row, and puts a bar beside it. */
void widget_highlight(panel *self, box row, colour ink);

/* A file's lines, with one of them marked unless `line` is 0. */
void widget_source(panel *self, box area, const char *path, unsigned line, colour ink);

/* Many lines of code type, wrapped. It keeps to the end, or else starts at the top. */
void widget_lines(panel *self, list_name name, box area, const char *text, bool keeps_to_end);

/* "1,234,567" */
char *widget_count(uint64_t count);

/* The part of a path behind its folders. */
const char *widget_file_name(const char *path);

/* The views. */
typedef void painter(panel *self, box area);
painter view_bar, view_board, view_parts, view_console, view_tasks, view_timers, view_objects,
    view_steps, view_timeline, view_race;

/* How much of that column the board needs. */
float view_board_height(const panel *self, box column);

bool view_parts_has_any(const panel *self);

/* Of the channels and mutexes. */
unsigned view_objects_count(const panel *self);
