/* How subscriptions end, and what may happen between two of a topic's wakes. */
#include "support.h"

typedef struct {
    char text[12];
} word;

static PAWL_PUBSUB(char, 2) letters;
static PAWL_PUBSUB(word, 1) words;
static PAWL_SIGNAL(bool) bell;
static pawl_subscriber slow;
static pawl_handle handle;

PAWL_INTERRUPT_EXECUTOR(urgent);

PAWL_ASYNC(overhear, {
    pawl_subscriber subscriber;
    pawl_duration stay;
})
{
    pawl_pubsub_subscribe(&letters, &self->subscriber);
    PAWL_AWAIT(pawl_sleep(self->stay));
}
PAWL_END

PAWL_TASK(deaf, {
    pawl_subscriber early;
    overhear_frame overhearing;
    pawl_duration stay;
})
{
    pawl_pubsub_subscribe(&letters, &self->early);
    pawl_pubsub_unsubscribe(&letters, &self->early);
    PAWL_AWAIT(pawl_call(overhear, &self->overhearing, .stay = self->stay));
    PAWL_AWAIT(pawl_sleep(pawl_hours(1)));
}
PAWL_END

/* A subscriber that never reads holds the publisher up until its body is left, or it is aborted. */
PAWL_TASK(endings, { unsigned round; })
{
    for (; self->round < 2; self->round++) {
        pawl_spawn_into(&handle, deaf, 0, .stay = self->round ? pawl_hours(1) : pawl_ms(3));
        PAWL_AWAIT(pawl_sleep(pawl_ms(1)));
        PAWL_AWAIT(pawl_pubsub_publish(&letters, 'a'));
        PAWL_ASSERT(pawl_outcome() == 1 && pawl_pubsub_try_publish(&letters, 'b'));
        PAWL_ASSERT(!pawl_pubsub_try_publish(&letters, 'c'));
        if (self->round) {
            pawl_abort(&handle);
        }
        PAWL_AWAIT(pawl_pubsub_publish(&letters, 'c'));
        PAWL_ASSERT(pawl_outcome() == 0);
        pawl_abort(&handle);
        PAWL_AWAIT(pawl_join(&handle));
    }
}
PAWL_END

PAWL_TASK(large, {
    PAWL_BRANCHES(3) all;
    pawl_subscriber subscriber;
    word first, second, heard;
})
{
    pawl_pubsub_subscribe(&words, &self->subscriber);
    PAWL_AWAIT(pawl_all(&self->all, pawl_pubsub_publish_from(&words, &self->first),
                        pawl_pubsub_publish_from(&words, &self->second),
                        pawl_pubsub_receive(&words, &self->subscriber, &self->heard)));
    PAWL_ASSERT(strcmp(self->heard.text, "first word") == 0);

    /* ring-counter-wrap: as if this many had been overwritten. */
    words.channel.published += UINT32_MAX;
    PAWL_AWAIT(pawl_pubsub_receive(&words, &self->subscriber, &self->heard));
    PAWL_ASSERT(strcmp(self->heard.text, "second word") == 0 && pawl_outcome() == UINT16_MAX);
    PAWL_ASSERT(pawl_subscriber_lag(&self->subscriber) == UINT32_MAX);
}
PAWL_END

PAWL_TASK_POOL(listener, 2, {
    pawl_subscriber subscriber;
    char name, letter;
})
{
    pawl_pubsub_subscribe(&letters, &self->subscriber);
    while (self->letter != 'z') {
        PAWL_AWAIT(pawl_pubsub_receive(&letters, &self->subscriber, &self->letter));
        note(self->name);
        note(self->letter);
        pawl_signal_set(&bell, true);
    }
}
PAWL_END

PAWL_TASK_POOL(talker, 2, { const char *text; })
{
    for (; *self->text; self->text++) {
        PAWL_AWAIT(pawl_pubsub_publish(&letters, *self->text));
        note(*self->text);
        pawl_signal_set(&bell, true);
        PAWL_ASSERT(!self->text[1] || !pawl_pubsub_try_publish(&letters, '?'));
    }
}
PAWL_END

PAWL_TASK(bystander, {})
{
    PAWL_AWAIT(pawl_signal_wait(&bell, NULL));
    note('.');
}
PAWL_END

PAWL_TASK_POOL(echo, 2, {
    pawl_subscriber subscriber;
    word heard;
    bool answers;
})
{
    pawl_pubsub_subscribe(&words, &self->subscriber);
    PAWL_AWAIT(pawl_pubsub_receive(&words, &self->subscriber, &self->heard));
    if (self->answers) {
        PAWL_AWAIT(pawl_pubsub_publish_from(&words, &self->heard));
        note('e');
    } else {
        PAWL_AWAIT(pawl_sleep(pawl_ms(1)));
    }
}
PAWL_END

/* Urgent tasks run as soon as they are woken, and their bell is too late to win the select. */
PAWL_TASK(gaps, { PAWL_BRANCHES(2) race; })
{
    pawl_spawn_on(urgent, listener, 1, .name = 'B');
    pawl_spawn_on(urgent, listener, 2, .name = 'A');
    pawl_pubsub_subscribe_detached(&letters, &slow);
    PAWL_AWAIT(pawl_select(&self->race, pawl_signal_wait(&bell, NULL),
                           pawl_pubsub_publish(&letters, 'u')));
    PAWL_ASSERT(pawl_winner(&self->race) == 1 && pawl_signal_try_take(&bell, NULL));
    pawl_pubsub_overwrite(&letters, 'v');
    PAWL_ASSERT(noted("AuBuAvBv") && pawl_signal_try_take(&bell, NULL));

    pawl_spawn_on(urgent, talker, 0, .text = "w");
    PAWL_AWAIT(pawl_select(&self->race, pawl_signal_wait(&bell, NULL),
                           pawl_pubsub_receive(&letters, &slow, NULL)));
    PAWL_ASSERT(pawl_winner(&self->race) == 1 && pawl_signal_try_take(&bell, NULL));
    PAWL_ASSERT(noted("wAwBw"));

    /* woken-slot-stolen: the first talker comes back while there is room for the second. */
    pawl_spawn_on(urgent, talker, 0, .text = "xz");
    pawl_spawn_on(urgent, talker, 0, .text = "y");
    pawl_pubsub_unsubscribe(&letters, &slow);
    PAWL_ASSERT(noted("xAxBxyAyByzAzBz"));

    /* The most urgent talker does not wait for the task that it has preempted. */
    pawl_pubsub_subscribe_detached(&letters, &slow);
    PAWL_ASSERT(pawl_pubsub_try_publish(&letters, '1') && pawl_pubsub_try_publish(&letters, '2'));
    PAWL_ASSERT(pawl_signal_try_take(&bell, NULL));
    pawl_spawn_on(urgent, bystander, 0);
    pawl_spawn_on(urgent, talker, 2, .text = "ab");
    pawl_spawn_on(urgent, talker, 1, .text = "c");
    pawl_pubsub_unsubscribe(&letters, &slow);
    PAWL_ASSERT(noted("abc."));

    /* The first to hear finds no room for its answer until the second has been served. */
    pawl_spawn_on(urgent, echo, 1, .answers = true);
    pawl_spawn_on(urgent, echo, 1);
    PAWL_ASSERT(pawl_pubsub_try_publish(&words, (word){"hello"}) && noted("e"));
}
PAWL_END

int main(void)
{
    pawl_executor_start(urgent, 0, 1);
    pawl_spawn(endings, 1);
    pawl_spawn(large, 1, .first = {"first word"}, .second = {"second word"});
    pawl_run();
    pawl_spawn(gaps, 1);
    pawl_run();
}
