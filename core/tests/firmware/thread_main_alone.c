/* main blocks with no other thread and no pawl_run, also inside the arguments of a wait. */
#include "support.h"

static PAWL_CHANNEL(int, 0) numbers, doubles;

static const char *wait_of_main(void)
{
    pawl_task_report report = {0};
    while (pawl_insight_next(&report) && !report.is_thread) {
    }
    return report.site->text;
}

PAWL_TASK(peer, { int number; })
{
    PAWL_AWAIT(pawl_channel_send(&numbers, 21));
    PAWL_AWAIT(pawl_sleep(pawl_ms(1)));
    PAWL_ASSERT(strstr(wait_of_main(), "&doubles"));
    PAWL_AWAIT(pawl_channel_receive(&doubles, &self->number));
    PAWL_AWAIT(pawl_channel_send(&numbers, self->number));
}
PAWL_END

static int next_number(void)
{
    int number;
    PAWL_BLOCK(pawl_channel_receive(&numbers, &number));
    return number;
}

int main(void)
{
    pawl_spawn(peer, 1);
    PAWL_BLOCK(pawl_channel_send(&doubles, 2 * next_number()));
    PAWL_ASSERT(next_number() == 42);
    return 0; /* The task is ready, and has run. */
}
