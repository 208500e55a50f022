/* A priority channel at its largest, with large elements, and in a select. */
#include "support.h"

typedef struct {
    char text[12];
} word;

static PAWL_PRIORITY_CHANNEL(uint16_t, 255) numbers;
static PAWL_PRIORITY_CHANNEL(word, 1) words;

/* ring-counter-wrap: arrival is no counter, so a value may be overtaken any number of times. */
static void equals_keep_their_order(void)
{
    for (uint16_t number = 0; number < 254; number++) {
        PAWL_ASSERT(pawl_priority_channel_try_send(&numbers, number, number % 2));
    }
    uint16_t number;
    for (uint16_t urgent = 1000; urgent < 1300; urgent++) {
        PAWL_ASSERT(pawl_priority_channel_try_send(&numbers, urgent, 255));
        PAWL_ASSERT(!pawl_priority_channel_try_send(&numbers, urgent, 255));
        PAWL_ASSERT(pawl_priority_channel_try_receive(&numbers, &number) && number == urgent);
    }
    for (unsigned i = 0; i < 254; i++) {
        PAWL_ASSERT(pawl_priority_channel_try_receive(&numbers, &number));
        PAWL_ASSERT(number == (i < 127 ? 2 * i + 1 : 2 * (i - 127)));
    }
    PAWL_ASSERT(!pawl_priority_channel_try_receive(&numbers, NULL));
}

PAWL_TASK(talker, {
    PAWL_BRANCHES(3) all;
    word first, second, heard;
})
{
    PAWL_AWAIT(pawl_all(&self->all, pawl_priority_channel_send_from(&words, &self->first, 1),
                        pawl_priority_channel_send_from(&words, &self->second, 2),
                        pawl_priority_channel_receive(&words, &self->heard)));
    PAWL_ASSERT(strcmp(self->heard.text, "first word") == 0 && pawl_outcome_of(&self->all, 2) == 1);

    PAWL_AWAIT(pawl_select(&self->all, pawl_priority_channel_receive(&numbers, NULL),
                           pawl_priority_channel_receive(&words, &self->heard)));
    PAWL_ASSERT(strcmp(self->heard.text, "second word") == 0 && pawl_outcome() == 2);
}
PAWL_END

int main(void)
{
    equals_keep_their_order();
    pawl_spawn(talker, 1, .first = {"first word"}, .second = {"second word"});
    pawl_run();
}
