/* Appends SIZE records to a journal, which a power cut at any moment must leave whole. */
#include <pawl/test.h>

PAWL_TEST_PERSISTENT static volatile unsigned records[SIZE], count;

int main(void)
{
    pawl_test_power_cut(1);
    PAWL_ASSERT(!count || records[count - 1] == count);
    for (; count < SIZE; count++) {
        records[count] = count + 1;
    }
}
