#include "canvas.h"

#include "fonts.h"

#include <math.h>

enum {
    LEAST_WIDTH = 800,
    LEAST_HEIGHT = 540,
    STAMPS_MAX = 1500,
    LETTERS_MAX = 400,
    USUAL_DPI = 96
};

/* A text or a shape in white, to be drawn in any colour. */
typedef struct {
    SDL_Texture *texture;
    int width, height;
} stamp;

struct canvas {
    SDL_Window *window;
    SDL_Renderer *renderer;
    TTF_Font *faces[FONTS];
    GHashTable *stamps;
    float zoom;    /* Of the window's own units to a point. */
    float density; /* Pixels to one of those units. */
    float scale;   /* Pixels to a point. */
    json_t *texts;
};

static void free_stamp(void *entry)
{
    g_clear_pointer(&((stamp *)entry)->texture, SDL_DestroyTexture);
    g_free(entry);
}

void canvas_close(canvas *paint)
{
    g_hash_table_unref(paint->stamps);
    fonts_close(paint->faces);
    g_clear_pointer(&paint->renderer, SDL_DestroyRenderer);
    g_clear_pointer(&paint->window, SDL_DestroyWindow);
    SDL_Quit();
    g_free(paint);
}

/* Without a display, SDL would settle for a driver that shows nothing. */
static bool find_display(GError **error)
{
    SDL_SetHint(SDL_HINT_VIDEODRIVER, "x11,wayland");
    SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
    SDL_SetHint(SDL_HINT_VIDEO_ALLOW_SCREENSAVER, "1");
    SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
    SDL_SetHint(SDL_HINT_RENDER_BATCHING, "1");
    const bool is_named = g_getenv("DISPLAY") || g_getenv("WAYLAND_DISPLAY");
    return (is_named && SDL_Init(SDL_INIT_VIDEO) == 0) ||
           fail(error,
                "pawl panel: there is no display to open a window on (%s); `pawl run --trace` "
                "needs none",
                is_named ? SDL_GetError() : "neither DISPLAY nor WAYLAND_DISPLAY is set");
}

/* Wayland scales a window by itself, while X11 counts in pixels. */
static float zoom_of_display(void)
{
    float dpi = USUAL_DPI;
    if (g_str_equal(SDL_GetCurrentVideoDriver(), "x11")) {
        SDL_GetDisplayDPI(0, NULL, &dpi, NULL);
    }
    return CLAMP(floorf(2 * dpi / USUAL_DPI + 0.25F) / 2, 1, 3);
}

canvas *canvas_open(int width, int height, double scale, GError **error)
{
    g_autoptr(canvas) paint = g_new0(canvas, 1);
    paint->stamps = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_stamp);
    if (!find_display(error) || !fonts_open(paint->faces, error)) {
        return NULL;
    }
    const float zoom = paint->zoom = scale ? (float)scale : zoom_of_display();
    SDL_Rect screen = {.w = INT_MAX, .h = INT_MAX};
    SDL_GetDisplayUsableBounds(0, &screen);
    paint->window = SDL_CreateWindow("Pawl", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED,
                                     MIN((int)((float)width * zoom), screen.w),
                                     MIN((int)((float)height * zoom), screen.h),
                                     SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
    paint->renderer = paint->window ? SDL_CreateRenderer(paint->window, -1, 0) : NULL;
    if (!paint->renderer) {
        set_error(error, "pawl panel: cannot open a window: %s", SDL_GetError());
        return NULL;
    }
    SDL_SetWindowMinimumSize(paint->window, (int)(LEAST_WIDTH * zoom), (int)(LEAST_HEIGHT * zoom));
    return g_steal_pointer(&paint);
}

void canvas_set_title(canvas *paint, const char *title)
{
    SDL_SetWindowTitle(paint->window, title);
}

void canvas_forget_textures(canvas *paint)
{
    g_hash_table_remove_all(paint->stamps);
}

static void set_ink(const canvas *paint, colour ink)
{
    const Uint8 opacity = (Uint8)(ink >> 24);
    SDL_SetRenderDrawBlendMode(paint->renderer,
                               opacity == UINT8_MAX ? SDL_BLENDMODE_NONE : SDL_BLENDMODE_BLEND);
    SDL_SetRenderDrawColor(paint->renderer, (Uint8)(ink >> 16), (Uint8)(ink >> 8), (Uint8)ink,
                           opacity);
}

box canvas_begin(canvas *paint, colour background, json_t *texts)
{
    int units, width, height;
    SDL_GetWindowSize(paint->window, &units, NULL);
    SDL_GetRendererOutputSize(paint->renderer, &width, &height);
    paint->density = (float)width / (float)MAX(units, 1);
    if (paint->scale != paint->zoom * paint->density) {
        paint->scale = paint->zoom * paint->density;
        fonts_scale(paint->faces, paint->scale);
        canvas_forget_textures(paint);
    } else if (g_hash_table_size(paint->stamps) > STAMPS_MAX) {
        canvas_forget_textures(paint);
    }
    paint->texts = texts;
    set_ink(paint, background);
    SDL_RenderClear(paint->renderer);
    return (box){0, 0, (float)width / paint->scale, (float)height / paint->scale};
}

void canvas_end(canvas *paint)
{
    SDL_RenderPresent(paint->renderer);
}

float canvas_pixel(const canvas *paint)
{
    return 1 / paint->scale;
}

SDL_FPoint canvas_point(const canvas *paint, int x, int y)
{
    return (SDL_FPoint){(float)x / paint->zoom, (float)y / paint->zoom};
}

static int pixels(const canvas *paint, float points)
{
    return (int)lroundf(points * paint->scale);
}

static SDL_Rect in_pixels(const canvas *paint, box area)
{
    const int x = pixels(paint, area.x);
    const int y = pixels(paint, area.y);
    return (SDL_Rect){x, y, MAX(pixels(paint, area.x + area.w) - x, 1),
                      MAX(pixels(paint, area.y + area.h) - y, 1)};
}

void canvas_clip(canvas *paint, const box *limit)
{
    const SDL_Rect rectangle = limit ? in_pixels(paint, *limit) : (SDL_Rect){0};
    SDL_RenderSetClipRect(paint->renderer, limit ? &rectangle : NULL);
}

void canvas_fill(canvas *paint, box area, colour ink)
{
    const SDL_Rect rectangle = in_pixels(paint, area);
    set_ink(paint, ink);
    SDL_RenderFillRect(paint->renderer, &rectangle);
}

/* ---- Stamps ---- */

/* Takes the key, and the surface, which may be null. */
static const stamp *add_stamp(canvas *paint, char *key, SDL_Surface *surface)
{
    stamp *made = g_new0(stamp, 1);
    if (surface) {
        *made =
            (stamp){SDL_CreateTextureFromSurface(paint->renderer, surface), surface->w, surface->h};
        SDL_FreeSurface(surface);
    }
    g_hash_table_insert(paint->stamps, key, made);
    return made;
}

static void press(const canvas *paint, const stamp *image, const SDL_Rect *part, SDL_Rect where,
                  colour ink)
{
    SDL_SetTextureColorMod(image->texture, (Uint8)(ink >> 16), (Uint8)(ink >> 8), (Uint8)ink);
    SDL_SetTextureAlphaMod(image->texture, (Uint8)(ink >> 24));
    SDL_RenderCopy(paint->renderer, image->texture, part, &where);
}

/* Of the pixel at that distance from the shape's centre. */
static float coverage(shape form, float x, float y, float radius)
{
    const float distance = hypotf(x, y);
    if (form == SHAPE_DISC) {
        return radius - distance + 0.5F;
    }
    if (form == SHAPE_GLOW) {
        return powf(MAX(1 - distance / radius, 0), 2);
    }
    const float along = form == SHAPE_FORWARD ? x : -x;
    const float tip = 0.85F * radius;
    return MIN(along + tip, (tip - along) * 0.5F - fabsf(y) * 0.866F) + 0.5F;
}

static const stamp *stamp_of_shape(canvas *paint, shape form, int size)
{
    g_autofree char *key = g_strdup_printf("shape %d %d", form, size);
    const stamp *known = g_hash_table_lookup(paint->stamps, key);
    if (known) {
        return known;
    }
    SDL_Surface *surface =
        SDL_CreateRGBSurfaceWithFormat(0, size, size, 32, SDL_PIXELFORMAT_ARGB8888);
    const float radius = (float)size / 2;
    for (int y = 0; surface && y < size; y++) {
        colour *row = (colour *)((char *)surface->pixels + y * surface->pitch);
        for (int x = 0; x < size; x++) {
            const float share =
                coverage(form, (float)x + 0.5F - radius, (float)y + 0.5F - radius, radius);
            row[x] = faded(UINT32_MAX, (uint8_t)(UINT8_MAX * CLAMP(share, 0, 1)));
        }
    }
    return add_stamp(paint, g_steal_pointer(&key), surface);
}

void canvas_shape(canvas *paint, shape form, SDL_FPoint centre, float size, colour ink)
{
    const int side = 2 * pixels(paint, size / 2); /* Even, so that all sizes share a centre. */
    const SDL_Rect where = {pixels(paint, centre.x) - side / 2, pixels(paint, centre.y) - side / 2,
                            side, side};
    press(paint, stamp_of_shape(paint, form, side), NULL, where, ink);
}

void canvas_round(canvas *paint, box area, float radius, colour ink)
{
    const SDL_Rect all = in_pixels(paint, area);
    const int corner = MIN(pixels(paint, radius), MIN(all.w, all.h) / 2);
    const SDL_Rect bands[] = {{all.x + corner, all.y, all.w - 2 * corner, corner},
                              {all.x, all.y + corner, all.w, all.h - 2 * corner},
                              {all.x + corner, all.y + all.h - corner, all.w - 2 * corner, corner}};
    set_ink(paint, ink);
    for (size_t i = 0; i < G_N_ELEMENTS(bands); i++) {
        if (!SDL_RectEmpty(&bands[i])) {
            SDL_RenderFillRect(paint->renderer, &bands[i]);
        }
    }
    const stamp *disc = corner ? stamp_of_shape(paint, SHAPE_DISC, 2 * corner) : NULL;
    for (int i = 0; disc && i < 4; i++) {
        const int right = i % 2;
        const int low = i / 2;
        press(paint, disc, &(SDL_Rect){right * corner, low * corner, corner, corner},
              (SDL_Rect){all.x + right * (all.w - corner), all.y + low * (all.h - corner), corner,
                         corner},
              ink);
    }
}

/* ---- Text ---- */

/* With a width, the text is cut short to fit in it. */
static const stamp *stamp_of_text(canvas *paint, font face, const char *text, int width)
{
    g_autofree char *key = g_strdup_printf("%d %d %.*s", face, width, LETTERS_MAX, text);
    const stamp *known = g_hash_table_lookup(paint->stamps, key);
    if (known) {
        return known;
    }
    g_autofree char *shown = g_utf8_make_valid(text, (gssize)strnlen(text, LETTERS_MAX));
    if (width) {
        int ellipsis = 0;
        int letters = 0;
        TTF_SizeUTF8(paint->faces[face], "…", &ellipsis, NULL);
        TTF_MeasureUTF8(paint->faces[face], shown, MAX(width - ellipsis, 1), NULL, &letters);
        g_autofree char *whole = shown;
        *g_utf8_offset_to_pointer(whole, letters) = '\0';
        shown = g_strconcat(whole, "…", NULL);
    }
    const SDL_Color white = {UINT8_MAX, UINT8_MAX, UINT8_MAX, UINT8_MAX};
    return add_stamp(paint, g_steal_pointer(&key),
                     TTF_RenderUTF8_Blended(paint->faces[face], shown, white));
}

float canvas_measure(canvas *paint, font face, const char *text)
{
    return (float)stamp_of_text(paint, face, text, 0)->width / paint->scale;
}

float canvas_text(canvas *paint, box area, pen style, const char *text)
{
    const SDL_Rect room = in_pixels(paint, area);
    const stamp *image = stamp_of_text(paint, style.face, text, 0);
    if (image->width > room.w + 1) {
        image = stamp_of_text(paint, style.face, text, room.w);
    }
    if (!image->texture || image->width > room.w + 2) {
        return 0;
    }
    const SDL_Rect where = {room.x + (room.w - image->width) * (int)style.align / 2,
                            room.y + (room.h - image->height) / 2, image->width, image->height};
    press(paint, image, NULL, where, style.ink);
    if (paint->texts) {
        json_array_append_new(paint->texts,
                              json_pack("[siiii]", text, where.x, where.y, where.w, where.h));
    }
    return (float)image->width / paint->scale;
}

float canvas_printf(canvas *paint, box area, pen style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return canvas_text(paint, area, style, text);
}
