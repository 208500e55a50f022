#include "migration.h"

enum { MILLION = 1000000 };

/* The numbers that come before the moves: for the target `sim`, and for a device. */
enum { HOST_ENDING, HOST_TRIPLE_STEP, HOST_WORK, HOST_STALL, HOST_UNTIL, HOST_LENGTH };
enum { DEVICE_ENDING, DEVICE_WORK, DEVICE_STALL, DEVICE_LENGTH };

static void give(search_order *order, setting which, uint64_t value)
{
    order->chosen.values[which] = value;
    order->chosen.is_given[which] = true;
}

static bool read_order(const token *old, search_order *order)
{
    const uint64_t *numbers = (const uint64_t *)old->numbers->data;
    const bool is_hosts = g_str_equal(old->target, "sim");
    if (old->numbers->len < (is_hosts ? HOST_LENGTH : DEVICE_LENGTH)) {
        return false;
    }
    const uint64_t work_millions = numbers[is_hosts ? HOST_WORK : DEVICE_WORK];
    *order = (search_order){.seed = 1, .work_limit = work_millions * MILLION, .shards = 1};
    give(order, SETTING_STALL, numbers[is_hosts ? HOST_STALL : DEVICE_STALL] - 1);
    give(order, SETTING_ATOMICITY, is_hosts && numbers[HOST_TRIPLE_STEP]);
    give(order, SETTING_UNTIL, is_hosts ? numbers[HOST_UNTIL] : 0);
    return work_millions && work_millions <= UINT32_MAX;
}

/* The token of a triple stood for one of those that are found now. */
static const finding *best_match(const exploration *search, bool wants_triple)
{
    for (unsigned i = 0; i < search->findings->len; i++) {
        const finding *each = search->findings->pdata[i];
        if ((each->access_count != 0) == wants_triple) {
            return each;
        }
    }
    return NULL;
}

token *migration_renew(const scenario *test, const token *old, GError **error)
{
    search_order order;
    if (!read_order(old, &order)) {
        token_set_foreign(error);
        return NULL;
    }
    g_autoptr(explorer) searcher = explorer_new(old->target, false, error);
    if (!searcher) {
        return NULL;
    }
    g_autoptr(exploration) search = explorer_search(searcher, test, order);
    const finding *found = best_match(search, order.chosen.values[SETTING_ATOMICITY]);
    if (found) {
        return token_read(found->token, error);
    }
    set_error(error, "%s",
              search->error
                  ?: "the token is of format 1, so the firmware was searched again, and "
                     "that found nothing; `pawl explore` says how far a search gets");
    return NULL;
}
