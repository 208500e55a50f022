/* Counts its starts in memory that outlives a reset. */
#include <pawl/pawl.h>
#include <pawl/test.h>

#include <stdio.h>

PAWL_TEST_PERSISTENT static unsigned boots;

int main(void)
{
    printf("boot %u\n", ++boots);
    pawl_run();
}
