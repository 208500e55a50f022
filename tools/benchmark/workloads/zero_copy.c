/* A task numbers blocks of 256 bytes in a zero-copy channel of two, and another checks them. An
   operation is a block: reserved, sent, received and released. */
#include <pawl/pawl.h>

typedef struct {
    uint32_t words[64];
} block;

static PAWL_ZERO_COPY(block, 2) blocks;
static uint32_t in_order;

PAWL_TASK(sender, {
    uint32_t count;
    block *slot;
})
{
    for (; self->count < OPERATIONS; self->count++) {
        PAWL_AWAIT(pawl_zero_copy_reserve(&blocks, &self->slot));
        self->slot->words[0] = self->count;
        pawl_zero_copy_send(&blocks, self->slot);
    }
}
PAWL_END

PAWL_TASK(receiver, {
    uint32_t count;
    block *slot;
})
{
    for (; self->count < OPERATIONS; self->count++) {
        PAWL_AWAIT(pawl_zero_copy_receive(&blocks, &self->slot));
        in_order += self->slot->words[0] == self->count;
        pawl_zero_copy_release(&blocks, self->slot);
    }
}
PAWL_END

int main(void)
{
    pawl_spawn(sender, 1);
    pawl_spawn(receiver, 1);
    pawl_run();
    return in_order != OPERATIONS;
}
