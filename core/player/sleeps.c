/* The targets that run scenarios have one sleep state. They choose a depth all the same, and show
   it. */
#include <pawl/harness/harness.h>
#include <pawl/harness/trace.h>

uint8_t pawl_player_depth = PAWL_ANY_DEPTH;

void pawl_player_choose_depth(void)
{
    const unsigned depth = pawl_idle_depth();
    if (depth != pawl_player_depth) {
        pawl_player_depth = (uint8_t)depth;
        pawl_trace_record(PAWL_EVENT_DEPTH, 0, depth);
    }
}
