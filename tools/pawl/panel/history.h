/* What a run has told so far, lane by lane. When it grows too large it forgets its older part. */
#pragma once

#include "report/lanes.h"

/* A place in a run. Code takes no time, so one instant has many. */
typedef struct {
    uint64_t time_us;
    uint64_t events;
    bool is_settled; /* All that is due by that time has happened. Else an event has, just now. */
} moment;

typedef struct {
    uint64_t time_us;
    uint64_t events_before : 40;
    uint64_t value : 24; /* A level, a count of bytes, or a step's line. */
} mark;

/* What a mark on a part's lane, or on one of PWM, has to say. */
typedef struct {
    char *text;    /* An interned GRefString. Of a serial byte, it is the line so far. */
    int32_t value; /* A control's; a duty; or a transfer's microseconds. */
    bool goes_on;  /* The next byte adds to that line. */
} annotation;

typedef struct {
    GArray *marks;
    GArray *annotations; /* For each mark, behind that of the last which is forgotten. Or null. */
    bool level_before;   /* The value of the last mark that is forgotten. */
} series;

typedef struct {
    const lane *of;
    series events;
    series busy; /* 1 while it spends time. */
} track;

typedef struct {
    lanes sorted;
    GPtrArray *tracks; /* By their lane's index. */
    GPtrArray *shown;  /* The lanes, in the order in which they are shown. */
    uint64_t events;   /* How many are known, those forgotten included. */
    uint64_t first_us; /* What came before this is forgotten. */
    uint64_t last_us;
    uint64_t next_busy_us;
    track *busy;
    size_t size;
} history;

history history_new(void);
void history_clear(history *past);

track *history_track(history *past, const lane *of);

/* Takes the next EVENT, a STEP_BEGUN that is new, or any BUSY. */
void history_add(history *past, const session *run, const pawl_message *message);

/* Drops all from that time on, which may not lie before `first_us` unless it is 0. */
void history_cut(history *past, uint64_t time_us);

/* The count of events at the nearest poll after or before that count; 0 if none is known. */
uint64_t history_next_poll(const history *past, uint64_t events);
uint64_t history_previous_poll(const history *past, uint64_t events);

/* The track of the event that has just happened; null if the moment is settled. */
const track *history_latest(const history *past, moment now);

/* The latest by then on that lane, or null. */
const annotation *history_annotation(const history *past, lane_kind kind, uint64_t subject,
                                     moment now);

/* The index of the first mark at or after that time, from `start` on. */
unsigned series_find_time(const series *line, unsigned start, uint64_t time_us);

/* How many marks have happened. */
unsigned series_count_at(const series *line, moment now);

static inline const mark *series_mark(const series *line, unsigned index)
{
    return &g_array_index(line->marks, mark, index);
}

/* The annotation in force just before a mark; its text is null if there is none. */
static inline const annotation *series_annotation(const series *line, unsigned index)
{
    return &g_array_index(line->annotations, annotation, index);
}

/* The level just before a mark. */
static inline bool series_level(const series *line, unsigned index)
{
    return index ? series_mark(line, index - 1)->value : line->level_before;
}
