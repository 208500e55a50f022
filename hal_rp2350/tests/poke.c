/* Touches registers as its console tells it, so that one image can break each rule of the model.
   It reads all the commands first, up to a full stop. Numbers are hexadecimal.

       w ADDRESS VALUE   store a word        r ADDRESS 0   load a word
       b ADDRESS VALUE   store a byte        s TURNS 0     spin
       h ADDRESS VALUE   store a half word   m 0 0         mask interrupts */
#include <pawl/pawl.h>

#include <stdio.h>

typedef struct {
    char kind;
    unsigned long address, value;
} command;

static void obey(command order)
{
    switch (order.kind) {
    case 'w':
        *(volatile uint32_t *)order.address = order.value; /* STORE */
        break;
    case 'h':
        *(volatile uint16_t *)order.address = (uint16_t)order.value;
        break;
    case 'b':
        *(volatile uint8_t *)order.address = (uint8_t)order.value;
        break;
    case 'r':
        (void)*(volatile uint32_t *)order.address;
        break;
    case 'm':
        pawl_critical_enter();
        break;
    default:
        for (volatile unsigned long left = order.address; left; left--) {
        }
    }
}

int main(void)
{
    static command orders[64];
    command *end = orders;
    while (scanf(" %c", &end->kind) == 1 && end->kind != '.' &&
           scanf("%lx %lx", &end->address, &end->value) == 2) {
        end++;
    }
    for (const command *order = orders; order != end; order++) {
        obey(*order);
    }
    puts("done");
}
