/* A window to draw in. Lengths are in points, which the canvas scales and rounds to whole pixels,
   so that edges and text are crisp at any density. */
#pragma once

#include "base/error.h"

#include <SDL.h>
#include <jansson.h>

typedef struct {
    float x, y, w, h;
} box;

typedef uint32_t colour; /* 0xAARRGGBB */

typedef enum { FONT_BODY, FONT_BOLD, FONT_SMALL, FONT_CAPTION, FONT_CODE, FONT_CLOCK, FONTS } font;

typedef enum { ALIGN_LEFT, ALIGN_CENTRE, ALIGN_RIGHT } alignment;

typedef struct {
    font face;
    colour ink;
    alignment align;
} pen;

typedef enum { SHAPE_DISC, SHAPE_GLOW, SHAPE_FORWARD, SHAPE_BACK } shape;

typedef struct canvas canvas;

/* A scale of 0 follows the display. */
canvas *canvas_open(int width, int height, double scale, GError **error);
void canvas_close(canvas *paint);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(canvas, canvas_close)

void canvas_set_title(canvas *paint, const char *title);

/* Starts a frame, and returns the window's box. If `texts` is not null, each text that is drawn is
   appended to it as [text, x, y, width, height], in pixels. */
box canvas_begin(canvas *paint, colour background, json_t *texts);
void canvas_end(canvas *paint);

/* Textures are made afresh after the driver has lost them. */
void canvas_forget_textures(canvas *paint);

/* The size of a pixel. */
float canvas_pixel(const canvas *paint);

/* From the units of SDL's mouse events. */
SDL_FPoint canvas_point(const canvas *paint, int x, int y);

/* Null lifts the limit. */
void canvas_clip(canvas *paint, const box *limit);

/* At least a pixel wide and high. */
void canvas_fill(canvas *paint, box area, colour ink);
void canvas_round(canvas *paint, box area, float radius, colour ink);
void canvas_shape(canvas *paint, shape form, SDL_FPoint centre, float size, colour ink);

/* One line, centred vertically, and ended by an ellipsis if it is too long. Returns its width. */
float canvas_text(canvas *paint, box area, pen style, const char *text);
float canvas_printf(canvas *paint, box area, pen style, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
float canvas_measure(canvas *paint, font face, const char *text);

static inline bool box_holds(box area, SDL_FPoint point)
{
    return point.x >= area.x && point.x < area.x + area.w && point.y >= area.y &&
           point.y < area.y + area.h;
}

static inline SDL_FPoint box_centre(box area)
{
    return (SDL_FPoint){area.x + area.w / 2, area.y + area.h / 2};
}

static inline box box_inset(box area, float across, float down)
{
    return (box){area.x + across, area.y + down, area.w - 2 * across, area.h - 2 * down};
}

/* Each takes a strip off one side of the box, and returns it. */
static inline box cut_left(box *area, float width)
{
    const box strip = {area->x, area->y, MIN(width, area->w), area->h};
    area->x += strip.w;
    area->w -= strip.w;
    return strip;
}

static inline box cut_right(box *area, float width)
{
    width = MIN(width, area->w);
    area->w -= width;
    return (box){area->x + area->w, area->y, width, area->h};
}

static inline box cut_top(box *area, float height)
{
    const box strip = {area->x, area->y, area->w, MIN(height, area->h)};
    area->y += strip.h;
    area->h -= strip.h;
    return strip;
}

static inline box cut_bottom(box *area, float height)
{
    height = MIN(height, area->h);
    area->h -= height;
    return (box){area->x, area->y + area->h, area->w, height};
}

static inline colour faded(colour ink, uint8_t opacity)
{
    return (ink & 0xFFFFFF) | (colour)opacity << 24;
}
