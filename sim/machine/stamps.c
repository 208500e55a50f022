#include "stamps.h"

#include "machine.h"
#include "thumb.h"
#include "ticks.h"

#include <glib.h>

enum { RISE_LEAST = 64, STACK_REACH = 1024 };

typedef struct {
    uint64_t first_us, last_us; /* Of its stores; 0 until it has one. */
    uint32_t first, last;
    bool has_fallen;
    bool is_read_first; /* So the value matters that it starts with. */
} candidate;

static GHashTable *by_address;

/* As the tick starts, the stack of an image's thread holds the registers that it will start with.
 */
static bool may_be_stamp(const access_record *made)
{
    return board_now_us() && made->size == sizeof(uint32_t) &&
           !(machine_is_foreign() && made->address - cpu_get(THUMB_SP) < STACK_REACH);
}

void stamps_note_access(const access_record *made)
{
    if (!may_be_stamp(made)) {
        return;
    }
    by_address = by_address ?: g_hash_table_new_full(NULL, NULL, NULL, g_free);
    void *address = GUINT_TO_POINTER(made->address);
    candidate *known = g_hash_table_lookup(by_address, address);
    if (!known) {
        known = g_memdup2(&(candidate){.is_read_first = !made->is_write}, sizeof *known);
        g_hash_table_insert(by_address, address, known);
    }
    if (made->is_write) {
        known->has_fallen |= made->value < known->last;
        known->last = made->value;
        known->last_us = board_now_us();
        known->first = known->first_us ? known->first : known->last;
        known->first_us = known->first_us ?: known->last_us;
    }
}

static gboolean is_out_of_step(void *address G_GNUC_UNUSED, void *value, void *count_us)
{
    const candidate *each = value;
    const uint32_t rise = each->last - each->first;
    const uint32_t passed = (uint32_t)((each->last_us - each->first_us) / *(uint64_t *)count_us);
    return !each->is_read_first || each->has_fallen || rise < RISE_LEAST || rise - passed + 1 > 2;
}

void stamps_conclude(uint64_t count_us)
{
    if (by_address) {
        g_hash_table_foreach_remove(by_address, is_out_of_step, &count_us);
    }
}

void stamps_advance(uint32_t by)
{
    g_autoptr(GList) addresses = by_address ? g_hash_table_get_keys(by_address) : NULL;
    for (const GList *each = addresses; each; each = each->next) {
        ticks_advance_word(GPOINTER_TO_UINT(each->data), by);
    }
}
