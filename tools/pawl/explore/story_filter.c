#include "story_filter.h"

enum { ENTRIES_MAX = 30, BYTES_COMPARED = 256 };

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

static void mark_if_rivals(GHashTable *marked, const story_event *earlier, const story_event *later)
{
    if (earlier && earlier->actor != later->actor) {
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

/* The set of accesses that are next to a conflicting one of another context on the same byte. */
static GHashTable *find_rivals(const story_event *first, const story_event *end)
{
    GHashTable *marked = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) bytes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (const story_event *event = first; event < end; event++) {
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

/* ---- What is near an interruption ---- */

static bool interrupts(const story_event *event)
{
    return event->kind == STORY_STALL || event->kind == STORY_DELAY ||
           ((event->kind == STORY_FIRING || event->kind == STORY_HARDWARE ||
             event->kind == STORY_SWITCH) &&
            !event->while_waiting);
}

/* For each entry, how far it is from the start or the end of an interruption, or the story's end.
 */
static unsigned *find_distances(const GPtrArray *entries)
{
    unsigned *distances = g_new(unsigned, entries->len + 1);
    g_autoptr(GArray) open_depths = g_array_new(false, false, sizeof(uint32_t));
    unsigned distance = entries->len;
    for (unsigned i = 0; i < entries->len; i++, distance++) {
        const story_event *event = entries->pdata[i];
        while (open_depths->len && event->kind != STORY_HANDLER &&
               event->depth <= g_array_index(open_depths, uint32_t, open_depths->len - 1)) {
            g_array_set_size(open_depths, open_depths->len - 1);
            distance = 0;
        }
        if (interrupts(event)) {
            g_array_append_val(open_depths, event->depth);
            distance = 0;
        }
        distances[i] = distance;
    }
    distances[entries->len] = 0;
    for (unsigned i = entries->len; i--;) {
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

/* A firing that is taken at once is told by its handler. */
static bool is_taken_at_once(const story_event *event, const story_event *end)
{
    return event->kind == STORY_FIRING && !event->while_waiting && event + 1 < end &&
           event[1].kind == STORY_HANDLER &&
           !memcmp(event->frames, event[1].frames, sizeof event->frames);
}

GPtrArray *story_filter_select(const search_job *job, story_filter_judge *is_users, void *context)
{
    const story_event *const end = job->story + job->progress.story_length;
    g_autoptr(GHashTable) rivals = find_rivals(job->story, end);

    /* Pawl's own accesses count only in a race that the user's code has no part in. Among threads
       the switches tell that better. */
    bool leaves_out_pawl = !job->findings[0].interruptions;
    for (const story_event *event = job->story; event < end && !leaves_out_pawl; event++) {
        leaves_out_pawl = event->kind == STORY_SWITCH ||
                          (g_hash_table_contains(rivals, event) && is_users(event, context));
    }
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    for (const story_event *event = job->story; event < end; event++) {
        if (is_access(event) ? g_hash_table_contains(rivals, event) &&
                                   (!leaves_out_pawl || is_users(event, context))
                             : event->kind != STORY_HANDLER || is_users(event, context)) {
            g_ptr_array_add(entries, (void *)event);
        }
    }

    g_autofree unsigned *distances = find_distances(entries);
    unsigned reach = 1;
    while (reach < ENTRIES_MAX && count_within(distances, entries->len, reach + 1) <= ENTRIES_MAX) {
        reach++;
    }
    GPtrArray *selected = g_ptr_array_new();
    for (unsigned i = 0; i < entries->len; i++) {
        const story_event *event = entries->pdata[i];
        if (event->kind != STORY_GAP && !is_taken_at_once(event, end)) {
            g_ptr_array_add(selected, distances[i] <= reach ? (void *)event : NULL);
        }
    }
    return selected;
}
