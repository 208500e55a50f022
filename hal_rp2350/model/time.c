/* Time, and the hardware's events in the order in which they are due. */
#include "model.h"

uint64_t now_ps;
uint64_t skipped_ps;
uint64_t attention_ps;

static event *first;

void event_cancel(event *planned)
{
    for (event **link = &first; *link; link = &(*link)->next) {
        if (*link == planned) {
            *link = planned->next;
            break;
        }
    }
    planned->at_ps = 0;
}

bool event_is_scheduled(const event *planned)
{
    return planned->at_ps != 0;
}

void event_schedule(event *planned, uint64_t delay_ps)
{
    event_cancel(planned);
    planned->at_ps = now_ps + MAX(delay_ps, 1);
    event **link = &first;
    while (*link && (*link)->at_ps <= planned->at_ps) {
        link = &(*link)->next;
    }
    planned->next = *link;
    *link = planned;
    attention_ps = MIN(attention_ps, planned->at_ps);
}

void events_run_due(void)
{
    while (first && first->at_ps <= now_ps) {
        event *due = first;
        event_cancel(due);
        due->fire(due->context);
    }
    attention_ps = first ? first->at_ps : NEVER;
}

bool events_skip(void)
{
    if (!first) {
        return false;
    }
    const uint64_t gap_ps = MAX(now_ps, first->at_ps) - now_ps;
    now_ps += gap_ps;
    skipped_ps += gap_ps;
    events_run_due();
    return true;
}
