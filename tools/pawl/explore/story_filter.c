#include "story_filter.h"

enum { LINES_FEW = 12, LINES_MAX = 30, BYTES_COMPARED = 256, PERIOD_MAX = 16, REPEATS_MIN = 3 };

/* Where code takes time, what one stimulus sets off is over within so long. */
enum { NEAR_US = 1000 };

static bool is_access(const story_event *event)
{
    return event->kind == STORY_READ || event->kind == STORY_WRITE;
}

/* ---- Accesses that pass something between contexts ---- */

typedef struct {
    const story_event *write;      /* The last. */
    const story_event *read;       /* The last since. */
    const story_event *other_read; /* The last since by another context than that. */
} byte_history;

/* Pawl fills a thread's stack as it starts it, which passes nothing on. */
static void mark_if_rivals(GHashTable *marked, const story_event *earlier, const story_event *later)
{
    if (earlier && earlier->actor != later->actor &&
        !(later->memory == STORY_STACK && earlier->is_pawls)) {
        g_hash_table_add(marked, (void *)earlier);
        g_hash_table_add(marked, (void *)later);
    }
}

static void follow_byte(GHashTable *marked, byte_history *byte, const story_event *event)
{
    const bool reads_again = byte->read && byte->read->actor == event->actor;
    if (event->kind == STORY_WRITE || !reads_again) {
        mark_if_rivals(marked, byte->write, event);
    }
    if (event->kind == STORY_WRITE) {
        mark_if_rivals(marked, byte->read, event);
        mark_if_rivals(marked, byte->other_read, event);
        *byte = (byte_history){.write = event};
    } else {
        byte->other_read = reads_again ? byte->other_read : byte->read;
        byte->read = event;
    }
}

static gboolean is_lost_in_restart(void *address G_GNUC_UNUSED, void *history,
                                   void *unused G_GNUC_UNUSED)
{
    const byte_history *byte = history;
    return !(byte->write ?: byte->read)->outlives_restart;
}

/* The set of accesses that are next to a conflicting one of another context on the same byte. */
static GHashTable *find_rivals(const story_event *first, const story_event *end)
{
    GHashTable *marked = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) bytes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (const story_event *event = first; event < end; event++) {
        if (event->kind == STORY_RESTART) {
            g_hash_table_foreach_remove(bytes, is_lost_in_restart, NULL);
        }
        for (uint64_t i = 0; is_access(event) && i < MIN(event->size, BYTES_COMPARED); i++) {
            void *address = GSIZE_TO_POINTER(event->subject + i);
            if (!g_hash_table_contains(bytes, address)) {
                g_hash_table_insert(bytes, address, g_new0(byte_history, 1));
            }
            follow_byte(marked, g_hash_table_lookup(bytes, address), event);
        }
    }
    return marked;
}

/* ---- Repeats ---- */

static const story_event *event_at(const GArray *lines, unsigned index)
{
    return g_array_index(lines, story_line, index).event;
}

/* They may differ in their times and values, and in which element of an array they touch. */
static bool are_alike(const story_event *one, const story_event *other)
{
    return one->kind == other->kind && one->actor == other->actor && one->depth == other->depth &&
           one->while_waiting == other->while_waiting && one->frames[0] == other->frames[0] &&
           (is_access(one) || one->subject == other->subject) && one->line == other->line &&
           one->is_interruption == other->is_interruption &&
           (one->kind != STORY_CHOICE || one->value == other->value) &&
           g_str_equal(one->task.name, other->task.name);
}

static unsigned count_rounds(const GArray *lines, unsigned first, unsigned period)
{
    unsigned end = first + period;
    while (end < lines->len && are_alike(event_at(lines, end - period), event_at(lines, end))) {
        end++;
    }
    return (end - first) / period;
}

/* Of lines that come round and round, the first round and the last are kept. */
static GArray *fold_repeats(const GArray *lines)
{
    GArray *folded = g_array_new(false, false, sizeof(story_line));
    for (unsigned i = 0; i < lines->len;) {
        unsigned period = 1;
        while (period <= PERIOD_MAX && count_rounds(lines, i, period) < REPEATS_MIN) {
            period++;
        }
        if (period > PERIOD_MAX) {
            g_array_append_vals(folded, &g_array_index(lines, story_line, i++), 1);
            continue;
        }
        const story_line fold = {.repeats = count_rounds(lines, i, period) - 2};
        g_array_append_vals(folded, &g_array_index(lines, story_line, i), period);
        g_array_append_val(folded, fold);
        i += (fold.repeats + 1) * period;
    }
    return folded;
}

/* ---- What is near an interruption ---- */

static bool interrupts(const story_event *event)
{
    switch (event->kind) {
    case STORY_STALL:
    case STORY_DELAY:
    case STORY_LAG:
    case STORY_RESTART:
    case STORY_FAULT:
        return true;
    case STORY_FIRING:
    case STORY_HARDWARE:
    case STORY_SWITCH:
    case STORY_PROCEED:
    case STORY_RANGE:
        return !event->while_waiting || event->is_interruption;
    default:
        return false;
    }
}

static bool sets_scene(const story_event *event)
{
    return event->kind == STORY_DRIFT || event->kind == STORY_WRAP || event->kind == STORY_TEAR ||
           event->kind == STORY_PHASE;
}

/* For each line, how far it is from the start or the end of an interruption, or the story's end. */
static unsigned *find_distances(const GArray *lines)
{
    unsigned *distances = g_new(unsigned, lines->len + 1);
    g_autoptr(GArray) open_depths = g_array_new(false, false, sizeof(uint32_t));
    unsigned distance = lines->len;
    for (unsigned i = 0; i < lines->len; i++, distance++) {
        const story_event *event = event_at(lines, i);
        while (event && open_depths->len && event->kind != STORY_HANDLER &&
               event->depth <= g_array_index(open_depths, uint32_t, open_depths->len - 1)) {
            g_array_set_size(open_depths, open_depths->len - 1);
            distance = 0;
        }
        if (event && interrupts(event)) {
            g_array_append_val(open_depths, event->depth);
            distance = 0;
        }
        distances[i] = distance;
    }
    distances[lines->len] = 0;
    for (unsigned i = lines->len; i--;) {
        distances[i] = MIN(distances[i], distances[i + 1] + 1);
    }
    return distances;
}

static unsigned count_within(const unsigned *distances, unsigned count, unsigned reach)
{
    unsigned within = 0;
    for (unsigned i = 0; i < count; i++) {
        within += distances[i] <= reach;
    }
    return within;
}

/* ---- The lines of the race itself, however far they are ---- */

static bool overlap(const story_event *one, const story_event *other)
{
    return one->subject < other->subject + other->size && other->subject < one->subject + one->size;
}

/* The nearest access in that direction by the actor, or else by any other; to those bytes, if any
   are given. Returns the length of the lines for none. */
static unsigned find_access(const GArray *lines, unsigned from, int direction, uint32_t actor,
                            bool is_own, const story_event *bytes)
{
    for (unsigned i = from + direction; i < lines->len; i += direction) {
        const story_event *event = event_at(lines, i);
        if (event && is_access(event) && (event->actor == actor) == is_own &&
            (!bytes || overlap(event, bytes))) {
            return i;
        }
    }
    return lines->len;
}

/* On each side of the interruption: the victim's nearest access, the other's nearest access and
   write to the same bytes, and the victim's on the far side. Returns whether there is
   such another. */
static bool keep_race(const GArray *lines, unsigned interruption, unsigned *distances)
{
    const uint32_t victim = event_at(lines, interruption)->actor;
    bool has_rival = false;
    for (int direction = -1; direction <= 1; direction += 2) {
        const unsigned own = find_access(lines, interruption, direction, victim, true, NULL);
        if (own < lines->len) {
            const story_event *bytes = event_at(lines, own);
            unsigned rival = find_access(lines, own, -direction, victim, false, bytes);
            distances[own] = distances[rival] = 0;
            has_rival |= rival < lines->len;
            while (rival < lines->len && event_at(lines, rival)->kind != STORY_WRITE) {
                rival = find_access(lines, rival, -direction, victim, false, bytes);
            }
            distances[rival] = 0;
            distances[find_access(lines, interruption, -direction, victim, true, bytes)] = 0;
        }
    }
    return has_rival;
}

/* A firing that is taken at once is told by its handler. */
static bool is_taken_at_once(const story_event *event, const story_event *end)
{
    return event->kind == STORY_FIRING && !event->while_waiting && event + 1 < end &&
           event[1].kind == STORY_HANDLER &&
           !memcmp(event->frames, event[1].frames, sizeof event->frames);
}

/* What a register's model does shows in what the firmware reads from it. */
static bool is_telling(const story_event *access, GHashTable *rivals)
{
    return access->is_to_model || (!access->is_by_model && g_hash_table_contains(rivals, access));
}

static GArray *list_users_lines(const search_job *job, story_filter_judge *is_users, void *context)
{
    const story_event *const end = job->story + job->progress.story_length;
    g_autoptr(GHashTable) rivals = find_rivals(job->story, end);
    GArray *lines = g_array_new(false, false, sizeof(story_line));
    for (story_line line = {.event = job->story}; line.event < end; line.event++) {
        const bool is_told =
            is_access(line.event)
                ? is_telling(line.event, rivals) && is_users(line.event, context)
                : line.event->kind != STORY_HANDLER || is_users(line.event, context);
        if (is_told) {
            g_array_append_val(lines, line);
        }
    }
    return lines;
}

/* ---- What has no bearing on the failure ---- */

/* What the search has decided. */
static bool is_decision(const story_event *event)
{
    return event->is_interruption || sets_scene(event) || event->kind == STORY_FIRING ||
           event->kind == STORY_HARDWARE || event->kind == STORY_CHOICE ||
           event->kind == STORY_PROCEED || event->kind == STORY_RANGE || interrupts(event);
}

/* For each line, whether it is near a decision in time, or near the end. */
static bool *find_focus(const GArray *lines, uint64_t end_us)
{
    bool *is_near = g_new0(bool, lines->len + 1);
    const story_event *before = NULL;
    for (unsigned i = 0; i < lines->len; i++) {
        before = is_decision(event_at(lines, i)) ? event_at(lines, i) : before;
        is_near[i] = before && event_at(lines, i)->time_us - before->time_us <= NEAR_US;
    }
    uint64_t after_us = end_us;
    for (unsigned i = lines->len; i--;) {
        after_us = is_decision(event_at(lines, i)) ? event_at(lines, i)->time_us : after_us;
        is_near[i] |= after_us - event_at(lines, i)->time_us <= NEAR_US;
    }
    return is_near;
}

/* Going that way from each access in focus, keeps the next read and the next write of its bytes. */
static void keep_neighbours(const GArray *lines, const bool *is_in_focus, int direction,
                            bool *is_kept)
{
    g_autoptr(GHashTable) reads = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) writes = g_hash_table_new(NULL, NULL);
    for (unsigned i = direction > 0 ? 0 : lines->len - 1; i < lines->len; i += direction) {
        const story_event *event = event_at(lines, i);
        for (uint64_t at = 0; is_access(event) && at < MIN(event->size, BYTES_COMPARED); at++) {
            void *byte = GSIZE_TO_POINTER(event->subject + at);
            if (is_in_focus[i]) {
                g_hash_table_add(reads, byte);
                g_hash_table_add(writes, byte);
            } else {
                is_kept[i] |= g_hash_table_remove(event->kind == STORY_READ ? reads : writes, byte);
            }
        }
    }
}

static bool matters_anywhere(const story_event *event)
{
    return event->kind == STORY_WORK ? event->subject > NEAR_US
                                     : !is_access(event) && event->kind != STORY_SWITCH;
}

static GArray *without_unrelated(const GArray *lines, uint64_t end_us)
{
    g_autofree bool *is_in_focus = find_focus(lines, end_us);
    g_autofree bool *is_neighbour = g_new0(bool, lines->len + 1);
    keep_neighbours(lines, is_in_focus, -1, is_neighbour);
    keep_neighbours(lines, is_in_focus, 1, is_neighbour);
    GArray *kept = g_array_new(false, false, sizeof(story_line));
    for (unsigned i = 0; i < lines->len; i++) {
        if (is_in_focus[i] || is_neighbour[i] || matters_anywhere(event_at(lines, i))) {
            g_array_append_vals(kept, &g_array_index(lines, story_line, i), 1);
        }
    }
    return kept;
}

/* Handlers run all the time. One is told only if something comes of it, or a move has started it.
 */
static bool is_routine(const GArray *lines, unsigned index)
{
    const story_event *event = event_at(lines, index);
    const story_event *before = index ? event_at(lines, index - 1) : NULL;
    const story_event *next = index + 1 < lines->len ? event_at(lines, index + 1) : NULL;
    if (event->kind != STORY_HANDLER) {
        return false;
    }
    const bool is_fired = before && before->time_us == event->time_us &&
                          (before->kind == STORY_FIRING || interrupts(before));
    return !is_fired && !(next && next->depth > event->depth && next->kind != STORY_HANDLER);
}

static GArray *without_routine(const GArray *lines)
{
    GArray *kept = g_array_new(false, false, sizeof(story_line));
    for (unsigned i = 0; i < lines->len; i++) {
        if (!is_routine(lines, i)) {
            g_array_append_vals(kept, &g_array_index(lines, story_line, i), 1);
        }
    }
    return kept;
}

static GArray *condense(const GArray *lines)
{
    g_autoptr(GArray) telling = without_routine(lines);
    return fold_repeats(telling);
}

GArray *story_filter_select(const search_job *job, uint64_t end_us, story_filter_judge *is_users,
                            void *context, bool *lacks_race)
{
    g_autoptr(GArray) all = list_users_lines(job, is_users, context);
    g_autoptr(GArray) lines = condense(all);
    if (lines->len > LINES_FEW) {
        const uint64_t last_us = job->story[job->progress.story_length - 1].time_us;
        g_autoptr(GArray) related = without_unrelated(all, MAX(end_us, last_us));
        g_array_unref(lines);
        lines = condense(related);
    }
    g_autofree unsigned *distances = find_distances(lines);
    unsigned reach = 1;
    while (reach < LINES_MAX && count_within(distances, lines->len, reach + 1) <= LINES_MAX) {
        reach++;
    }
    bool is_interrupted = false, has_race = false;
    for (unsigned i = 0; i < lines->len; i++) {
        if (event_at(lines, i) && interrupts(event_at(lines, i))) {
            is_interrupted = true;
            has_race |= keep_race(lines, i, distances);
        } else if (event_at(lines, i) && sets_scene(event_at(lines, i))) {
            distances[i] = 0;
        }
    }
    *lacks_race = is_interrupted && !has_race;
    GArray *selected = g_array_new(false, false, sizeof(story_line));
    for (unsigned i = 0; i < lines->len; i++) {
        const story_event *event = event_at(lines, i);
        story_line line =
            distances[i] <= reach ? g_array_index(lines, story_line, i) : (story_line){0};
        line.is_interruption =
            event && (event->is_interruption || (event != job->story && event[-1].is_interruption &&
                                                 is_taken_at_once(event - 1, event + 1)));
        if (!event || (event->kind != STORY_GAP &&
                       !is_taken_at_once(event, job->story + job->progress.story_length))) {
            g_array_append_val(selected, line);
        }
    }
    return selected;
}
