/* Who holds a zero-copy channel's slots: branches, their parents, and handlers. */
#include "support.h"

typedef struct {
    _Alignas(16) char text[40];
} page;

static PAWL_ZERO_COPY(page, 2) pages;
static pawl_handle handle;

/* As a driver does: one interrupt sends the page that the one before it began. */
static void turn_page(void)
{
    static page *filling;
    if (filling) {
        pawl_zero_copy_send(&pages, filling);
    }
    filling = filling ? NULL : pawl_zero_copy_try_reserve(&pages);
    if (filling) {
        *filling = (page){"from a handler"};
    }
}

PAWL_ASYNC(dawdle, { page *slot; })
{
    self->slot = pawl_zero_copy_try_reserve(&pages);
    PAWL_ASSERT(self->slot);
    PAWL_AWAIT(pawl_sleep(pawl_hours(1)));
}
PAWL_END

PAWL_TASK(hoarder, {
    PAWL_BRANCHES(2) both;
    page *first, *second;
})
{
    PAWL_AWAIT(pawl_all(&self->both, pawl_zero_copy_reserve(&pages, &self->first),
                        pawl_zero_copy_reserve(&pages, &self->second)));
    PAWL_ASSERT(self->first != self->second && (uintptr_t)self->first % 16 == 0);
    note('h');
    PAWL_AWAIT(pawl_sleep(pawl_hours(1)));
}
PAWL_END

PAWL_TASK(user, {
    PAWL_BRANCHES(2) limit;
    dawdle_frame dawdling;
    page *first, *second, *received;
})
{
    /* A function that times out, and a task that is aborted, give back all that they have. */
    PAWL_AWAIT(pawl_within(&self->limit, pawl_ms(1), pawl_call(dawdle, &self->dawdling)));
    pawl_spawn_into(&handle, hoarder, 2);
    PAWL_AWAIT(pawl_yield());
    PAWL_ASSERT(noted("h") && !pawl_zero_copy_try_reserve(&pages));
    pawl_abort(&handle);
    PAWL_AWAIT(pawl_zero_copy_reserve(&pages, &self->first));
    PAWL_AWAIT(pawl_zero_copy_reserve(&pages, &self->second));

    /* The order is that of sending, and nothing is copied. */
    pawl_zero_copy_send(&pages, self->second);
    pawl_zero_copy_send(&pages, self->first);
    PAWL_AWAIT(
        pawl_within(&self->limit, pawl_ms(1), pawl_zero_copy_receive(&pages, &self->received)));
    PAWL_ASSERT(self->received == self->second);
    PAWL_ASSERT(pawl_zero_copy_try_receive(&pages) == self->first);
    pawl_zero_copy_release(&pages, self->second);
    pawl_zero_copy_release(&pages, self->first);

    pawl_irq_pend(0);
    PAWL_ASSERT(!pawl_zero_copy_try_receive(&pages));
    pawl_irq_pend(0);
    PAWL_AWAIT(pawl_zero_copy_receive(&pages, &self->received));
    PAWL_ASSERT(strcmp(self->received->text, "from a handler") == 0);
    pawl_zero_copy_release(&pages, self->received);
}
PAWL_END

int main(void)
{
    start_line(0, turn_page, 1);
    pawl_spawn(user, 1);
    pawl_run();
}
