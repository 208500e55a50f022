/* Prints SIZE bytes in lines of 20, and then "done". */
#include <pawl/pawl.h>

#include <stdio.h>

int main(void)
{
    for (unsigned i = 0; i < SIZE / 20; i++) {
        printf("sample %09u ok\n", i);
    }
    puts("done");
}
