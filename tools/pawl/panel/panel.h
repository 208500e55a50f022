/* The window's state, which its views draw and its controls change. */
#pragma once

#include "board.h"
#include "canvas.h"
#include "explore/finding.h"
#include "pace.h"

typedef struct panel panel;

typedef void action(panel *self, int argument);

/* A part of the last frame that answers to the mouse. Any action may be null. */
typedef struct {
    box area;
    action *press;
    action *drag;
    action *release;
    action *wheel; /* Finds the notches in `turned`. */
    int argument;
} hotspot;

typedef enum {
    LIST_BOARD,
    LIST_PARTS,
    LIST_CONSOLE,
    LIST_TASKS,
    LIST_TIMERS,
    LIST_OBJECTS,
    LIST_SOURCE,
    LIST_LANES,
    LIST_REPORT,
    LIST_STORY,
    LISTS,
} list_name;

typedef struct {
    int first;   /* The row at the top. */
    int tracked; /* The row that was last scrolled to, plus one... */
    int room;    /* ...and how many were in view then. */
} scroll;

typedef enum { FIELD_NONE, FIELD_CONSOLE, FIELD_STEP } field;

/* The stretch of time that the timeline shows, and the stretch that is measured on it. */
typedef struct {
    box plot;
    double start_us;
    double span_us;
    uint64_t followed_us;
    unsigned first_lane;
    float lane_height;
    uint64_t measured_us[2];
} viewport;

struct panel {
    canvas *paint;
    const scenario *test;
    GHashTable *sources;

    /* One of these is null. */
    seekable_run *machine;
    const finding *race;
    unsigned sentence; /* Of the race's story. */

    board parts;
    pace clock;
    uint64_t step_us;

    viewport view;
    scroll scrolls[LISTS];
    field focus;
    GString *typed;
    char *notice;
    bool ignores_text; /* It comes from the key that gave a field the focus. */
    bool is_notice_bad;

    GArray *hotspots;
    hotspot held; /* The one that a mouse button went down on. */
    SDL_FPoint pointer;
    SDL_FPoint moved; /* Since the last drag. */
    int turned;
    bool holds_right;
    bool is_closing;
};

/* Runs the window until it is closed. With a transcript, each frame is described there as a line of
   JSON. */
void panel_run(panel *self, FILE *transcript);

/* Returns whether the window may now look different. */
bool panel_handle(panel *self, const SDL_Event *event);

void panel_draw(panel *self, box window);
