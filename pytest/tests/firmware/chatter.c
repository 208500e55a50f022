/* Prints numbered lines, far more than the player's window holds: half at once, half over time. */
#include <pawl/pawl.h>

#include <stdio.h>

enum { LINES = 20000 };

int main(void)
{
    for (unsigned line = 0; line < LINES; line++) {
        printf("line %u\n", line);
        pawl_work(pawl_us(line >= LINES / 2));
    }
}
