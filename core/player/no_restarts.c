/* A player that lies in the firmware's own image would be reset with it. */
#include <pawl/harness/harness.h>
#include <pawl/test.h>

void pawl_harness_require_restarts(void)
{
    pawl_player_refuse(PAWL_NO_RESTARTS);
}

void pawl_harness_reset(pawl_reset_cause cause PAWL_UNUSED)
{
    pawl_harness_require_restarts();
}

void pawl_harness_allow_cuts(uint32_t times PAWL_UNUSED)
{
    pawl_harness_require_restarts();
}

void pawl_test_power_cut(unsigned times PAWL_UNUSED)
{
    pawl_harness_require_restarts();
}

void pawl_test_expect_reset(void)
{
    pawl_harness_require_restarts();
}
