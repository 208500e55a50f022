#include "history.h"

#include "report/traffic.h"

enum { MARKS_MAX = 1 << 21, VALUE_MAX = (1 << 24) - 1 };

static void free_track(void *entry)
{
    track *one = entry;
    g_array_unref(one->events.marks);
    g_array_unref(one->busy.marks);
    g_clear_pointer(&one->events.annotations, g_array_unref);
    g_free(one);
}

history history_new(void)
{
    return (history){.sorted = lanes_new(),
                     .tracks = g_ptr_array_new_with_free_func(free_track),
                     .shown = g_ptr_array_new()};
}

void history_clear(history *past)
{
    g_ptr_array_unref(past->shown);
    g_ptr_array_unref(past->tracks);
    lanes_clear(&past->sorted);
}

static series series_new(void)
{
    return (series){.marks = g_array_new(false, false, sizeof(mark))};
}

static void clear_annotation(void *entry)
{
    g_clear_pointer(&((annotation *)entry)->text, g_ref_string_release);
}

static GArray *annotations_new(void)
{
    GArray *annotations = g_array_set_size(g_array_new(false, true, sizeof(annotation)), 1);
    g_array_set_clear_func(annotations, clear_annotation);
    return annotations;
}

track *history_track(history *past, const lane *of)
{
    while (past->tracks->len <= of->index) {
        lane *next = past->sorted.all->pdata[past->tracks->len];
        track fresh = {next, series_new(), series_new()};
        fresh.events.annotations =
            next->kind >= LANE_PWM && next->kind <= LANE_PART_SAYS ? annotations_new() : NULL;
        g_ptr_array_add(past->tracks, g_memdup2(&fresh, sizeof fresh));
        unsigned place = past->shown->len;
        while (place && lanes_compare(&past->shown->pdata[place - 1], &next) > 0) {
            place--;
        }
        g_ptr_array_insert(past->shown, (int)place, next);
    }
    return past->tracks->pdata[of->index];
}

/* ---- Searching ---- */

static unsigned find(const series *line, unsigned low, uint64_t time_us, uint64_t events_before)
{
    for (unsigned high = line->marks->len; low < high;) {
        const unsigned middle = low + (high - low) / 2;
        const mark *one = series_mark(line, middle);
        if (one->time_us < time_us || one->events_before < events_before) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

unsigned series_find_time(const series *line, unsigned start, uint64_t time_us)
{
    return find(line, start, time_us, 0);
}

unsigned series_count_at(const series *line, moment now)
{
    return now.is_settled ? find(line, 0, now.time_us + 1, 0) : find(line, 0, 0, now.events);
}

uint64_t history_next_poll(const history *past, uint64_t events)
{
    uint64_t nearest = 0;
    for (unsigned i = 0; i < past->tracks->len; i++) {
        const track *one = past->tracks->pdata[i];
        const unsigned index = find(&one->events, 0, 0, events);
        if (lane_has_runs(one->of) && index < one->events.marks->len) {
            const uint64_t count = series_mark(&one->events, index)->events_before + UINT64_C(1);
            nearest = nearest ? MIN(nearest, count) : count;
        }
    }
    return nearest;
}

uint64_t history_previous_poll(const history *past, uint64_t events)
{
    uint64_t nearest = 0;
    for (unsigned i = 0; events && i < past->tracks->len; i++) {
        const track *one = past->tracks->pdata[i];
        const unsigned index = find(&one->events, 0, 0, events - 1);
        if (lane_has_runs(one->of) && index) {
            const uint64_t count = series_mark(&one->events, index - 1)->events_before;
            nearest = MAX(nearest, count + 1);
        }
    }
    return nearest;
}

const track *history_latest(const history *past, moment now)
{
    for (unsigned i = 0; !now.is_settled && i < past->tracks->len; i++) {
        const track *one = past->tracks->pdata[i];
        const unsigned count = series_count_at(&one->events, now);
        if (one->of->kind != LANE_STEPS && count &&
            series_mark(&one->events, count - 1)->events_before == now.events - 1) {
            return one;
        }
    }
    return NULL;
}

const annotation *history_annotation(const history *past, lane_kind kind, uint64_t subject,
                                     moment now)
{
    const lane *of = lanes_look_up(&past->sorted, kind, subject);
    if (!of) {
        return NULL;
    }
    const series *line = &((const track *)past->tracks->pdata[of->index])->events;
    const annotation *latest = series_annotation(line, series_count_at(line, now));
    return latest->text ? latest : NULL;
}

/* ---- Forgetting ---- */

/* Into a new array, so that a lane which was once crowded gives its memory back. */
static void keep_range(history *past, series *line, unsigned start, unsigned end)
{
    g_autoptr(GArray) old = line->marks;
    line->level_before = series_level(line, start);
    line->marks = g_array_sized_new(false, false, sizeof(mark), end - start);
    if (end > start) {
        g_array_append_vals(line->marks, &g_array_index(old, mark, start), end - start);
    }
    if (line->annotations) {
        g_array_remove_range(g_array_set_size(line->annotations, end + 1), 0, start);
    }
    past->size -= old->len - line->marks->len;
}

static void forget_before(history *past, series *line, uint64_t time_us)
{
    keep_range(past, line, series_find_time(line, 0, time_us), line->marks->len);
}

static void forget_older_half(history *past)
{
    const uint64_t cut_us = past->first_us + (past->last_us - past->first_us) / 2 + 1;
    for (unsigned i = 0; i < past->tracks->len; i++) {
        track *one = past->tracks->pdata[i];
        forget_before(past, &one->events, cut_us);
        forget_before(past, &one->busy, cut_us);
    }
    past->first_us = MIN(cut_us, past->last_us);
}

static void cut_series(history *past, series *line, uint64_t time_us)
{
    const unsigned kept = series_find_time(line, 0, time_us);
    if (kept < line->marks->len) {
        past->events = MIN(past->events, (uint64_t)series_mark(line, kept)->events_before);
        keep_range(past, line, 0, kept);
    }
    line->level_before &= time_us > 0;
    if (line->annotations && !time_us) {
        clear_annotation(line->annotations->data);
    }
}

void history_cut(history *past, uint64_t time_us)
{
    past->busy = NULL;
    past->next_busy_us = MIN(past->next_busy_us, time_us);
    for (unsigned i = 0; i < past->tracks->len; i++) {
        track *one = past->tracks->pdata[i];
        cut_series(past, &one->events, time_us);
        cut_series(past, &one->busy, time_us);
        past->busy = series_level(&one->busy, one->busy.marks->len) ? one : past->busy;
    }
    past->last_us = time_us;
    if (!time_us) {
        past->events = past->first_us = 0;
    }
}

/* ---- Adding ---- */

static void append(history *past, series *line, uint64_t time_us, uint64_t value)
{
    const mark next = {time_us, past->events, MIN(value, VALUE_MAX)};
    g_array_append_val(line->marks, next);
    past->last_us = MAX(past->last_us, time_us);
    if (++past->size == MARKS_MAX) {
        while (past->size > MARKS_MAX / 4 * 3) {
            forget_older_half(past);
        }
    }
}

/* A run that is repeated may tell the latest of these again. */
static void hand_over(history *past, track *next, uint64_t time_us)
{
    if (time_us < past->next_busy_us) {
        return;
    }
    if (past->busy) {
        append(past, &past->busy->busy, time_us, false);
    }
    if (next) {
        append(past, &next->busy, time_us, true);
    }
    past->busy = next;
    past->next_busy_us = time_us + 1;
}

static void add_annotation(track *one, const scenario *test, const pawl_message *event)
{
    enum { SHOWN_MAX = 40 };
    const annotation *last = series_annotation(&one->events, one->events.marks->len);
    g_autofree char *words = traffic_describe(test, event);
    g_autofree char *text = g_strconcat(last->text && last->goes_on ? last->text : "", words, NULL);
    const annotation next = {g_ref_string_new_intern(text), (int32_t)event->event.value,
                             one->of->kind >= LANE_PART_HEARS && event->event.value != '\n' &&
                                 strlen(text) < SHOWN_MAX};
    g_array_append_val(one->events.annotations, next);
}

void history_add(history *past, const session *run, const pawl_message *message)
{
    const lane *at = lanes_find(&past->sorted, run->test, message);
    track *one = at ? history_track(past, at) : NULL;
    if (message->kind == PAWL_MESSAGE_BUSY) {
        hand_over(past, one, message->time_us);
    } else if (one && at->kind == LANE_STEPS) {
        append(past, &one->events, message->time_us, run->step ? run->step->line : 0);
    } else if (one) {
        if (one->events.annotations) {
            add_annotation(one, run->test, message);
        }
        append(past, &one->events, message->time_us, message->event.value);
        past->events++;
    }
}
