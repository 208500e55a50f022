/* Apart from sleeps.c, which firmware that ships also has. */
#include <pawl/harness/harness.h>
#include <pawl/test.h>

unsigned pawl_test_sleep_depth(void)
{
    return pawl_player_depth;
}
