/* Conversions round towards the longer wait, and saturate. A busy delay is never short. */
#include "support.h"

int main(void)
{
    PAWL_ASSERT(pawl_ns(0).us == 0 && pawl_ns(1).us == 1 && pawl_ns(2000).us == 2);
    PAWL_ASSERT(pawl_ns(UINT64_MAX).us == UINT64_MAX / 1000 + 1);
    PAWL_ASSERT(pawl_cycles(1, 32768).us == 31 && pawl_cycles(32768, 32768).us == 1000000);
    PAWL_ASSERT(pawl_cycles(UINT64_C(150000000) << 30, 150000000).us == UINT64_C(1000000) << 30);
    PAWL_ASSERT(pawl_cycles(UINT64_MAX, 999999).us == PAWL_NEVER_US);
    PAWL_ASSERT(pawl_in_cycles(pawl_ms(1), 32768) == 33 &&
                pawl_in_cycles(pawl_seconds(2), 50) == 100);
    PAWL_ASSERT(pawl_in_cycles(pawl_us(PAWL_NEVER_US), UINT32_MAX) == UINT64_MAX);
    PAWL_ASSERT(pawl_in_ms(pawl_us(1999)) == 1);

    const pawl_instant end = in_ms(2);
    pawl_busy_delay(pawl_ms(2));
    PAWL_ASSERT(on_time(end));
}
