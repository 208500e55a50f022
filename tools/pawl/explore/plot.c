#include "plot.h"

enum { ENTRIES_MAX = 30, BYTES_COMPARED = 256 };

static bool is_access(const pawl_told *told)
{
    return told->kind == PAWL_TOLD_READ || told->kind == PAWL_TOLD_WRITE;
}

/* ---- Accesses that pass something between contexts ---- */

typedef struct {
    const pawl_told *write;      /* The last. */
    const pawl_told *read;       /* The last since. */
    const pawl_told *other_read; /* The last since by another context than that. */
} byte_history;

static void mark_if_rivals(GHashTable *marked, const pawl_told *earlier, const pawl_told *later)
{
    if (earlier && earlier->actor != later->actor) {
        g_hash_table_add(marked, (void *)earlier);
        g_hash_table_add(marked, (void *)later);
    }
}

static void follow_byte(GHashTable *marked, byte_history *byte, const pawl_told *told)
{
    const bool reads_again = byte->read && byte->read->actor == told->actor;
    if (told->kind == PAWL_TOLD_WRITE || !reads_again) {
        mark_if_rivals(marked, byte->write, told);
    }
    if (told->kind == PAWL_TOLD_WRITE) {
        mark_if_rivals(marked, byte->read, told);
        mark_if_rivals(marked, byte->other_read, told);
        *byte = (byte_history){.write = told};
    } else {
        byte->other_read = reads_again ? byte->other_read : byte->read;
        byte->read = told;
    }
}

/* The set of accesses that are next to a conflicting one of another context on the same byte. */
static GHashTable *find_rivals(const pawl_told *first, const pawl_told *end)
{
    GHashTable *marked = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) bytes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (const pawl_told *told = first; told < end; told++) {
        for (uint64_t i = 0; is_access(told) && i < MIN(told->size, BYTES_COMPARED); i++) {
            void *address = GSIZE_TO_POINTER(told->subject + i);
            if (!g_hash_table_contains(bytes, address)) {
                g_hash_table_insert(bytes, address, g_new0(byte_history, 1));
            }
            follow_byte(marked, g_hash_table_lookup(bytes, address), told);
        }
    }
    return marked;
}

/* ---- What is near an interruption ---- */

static bool interrupts(const pawl_told *told)
{
    return told->kind == PAWL_TOLD_STALL || told->kind == PAWL_TOLD_DELAY ||
           ((told->kind == PAWL_TOLD_FIRING || told->kind == PAWL_TOLD_HARDWARE ||
             told->kind == PAWL_TOLD_SWITCH) &&
            !told->while_waiting);
}

/* For each entry, how far it is from the start or the end of an interruption, or the story's end.
 */
static unsigned *find_distances(const GPtrArray *entries)
{
    unsigned *distances = g_new(unsigned, entries->len + 1);
    g_autoptr(GArray) open_depths = g_array_new(false, false, sizeof(uint32_t));
    unsigned distance = entries->len;
    for (unsigned i = 0; i < entries->len; i++, distance++) {
        const pawl_told *told = entries->pdata[i];
        while (open_depths->len && told->kind != PAWL_TOLD_HANDLER &&
               told->depth <= g_array_index(open_depths, uint32_t, open_depths->len - 1)) {
            g_array_set_size(open_depths, open_depths->len - 1);
            distance = 0;
        }
        if (interrupts(told)) {
            g_array_append_val(open_depths, told->depth);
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
static bool is_taken_at_once(const pawl_told *told, const pawl_told *end)
{
    return told->kind == PAWL_TOLD_FIRING && !told->while_waiting && told + 1 < end &&
           told[1].kind == PAWL_TOLD_HANDLER &&
           !memcmp(told->frames, told[1].frames, sizeof told->frames);
}

GPtrArray *plot_select(const pawl_job *job, plot_judge *is_users, void *context)
{
    const pawl_told *const end = job->story + job->news.story_length;
    g_autoptr(GHashTable) rivals = find_rivals(job->story, end);

    /* Pawl's own accesses count only in a race that the user's code has no part in. Among threads
       the switches tell that better. */
    bool leaves_out_pawl = !job->findings[0].interruptions;
    for (const pawl_told *told = job->story; told < end && !leaves_out_pawl; told++) {
        leaves_out_pawl = told->kind == PAWL_TOLD_SWITCH ||
                          (g_hash_table_contains(rivals, told) && is_users(told, context));
    }
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    for (const pawl_told *told = job->story; told < end; told++) {
        if (!is_access(told) || (g_hash_table_contains(rivals, told) &&
                                 (!leaves_out_pawl || is_users(told, context)))) {
            g_ptr_array_add(entries, (void *)told);
        }
    }

    g_autofree unsigned *distances = find_distances(entries);
    unsigned reach = 1;
    while (reach < ENTRIES_MAX && count_within(distances, entries->len, reach + 1) <= ENTRIES_MAX) {
        reach++;
    }
    GPtrArray *selected = g_ptr_array_new();
    for (unsigned i = 0; i < entries->len; i++) {
        const pawl_told *told = entries->pdata[i];
        if (told->kind != PAWL_TOLD_GAP && !is_taken_at_once(told, end)) {
            g_ptr_array_add(selected, distances[i] <= reach ? (void *)told : NULL);
        }
    }
    return selected;
}
