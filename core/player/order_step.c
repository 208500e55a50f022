/* The step that judges the order in which tasks run. Its progress is the next name's offset. */
#include "player.h"

/* `worker` is any task of that pool, and `worker#2` its second. */
static bool is_named(const pawl_task *task, const char *name)
{
    const char *own = task->name;
    for (; *own && *own == *name; own++) {
        name++;
    }
    if (*own || *name != '#') {
        return !*own && !*name;
    }
    uint32_t instance = 0;
    while (*++name) {
        instance = instance * 10 + (uint32_t)(*name - '0');
    }
    return instance == (task->instance ?: 1); /* The only slot of a pool has no number. */
}

static size_t behind(pawl_text names, size_t offset)
{
    return offset + __builtin_strlen(names.bytes + offset) + 1;
}

static bool begin_order(pawl_play *play)
{
    const pawl_text names = play->message.text;
    if (!names.length || names.bytes[names.length - 1]) {
        pawl_player_refuse("the client sent a malformed list of tasks");
    }
    pawl_player_due_us = pawl_step_end_us(play);
    return false;
}

static bool watch_order(pawl_play *play, const pawl_event *event)
{
    const pawl_text names = play->message.text;
    const pawl_task *task = pawl_event_task(event);
    if (is_named(task, names.bytes + play->progress)) {
        play->progress = behind(names, (size_t)play->progress);
        return play->progress == names.length;
    }
    for (size_t offset = 0; offset < names.length; offset = behind(names, offset)) {
        if (is_named(task, names.bytes + offset)) {
            pawl_conclude(PAWL_VERDICT_MISMATCH, play->progress, task->instance, task->name);
        }
    }
    return false;
}

static bool miss_task(pawl_play *play)
{
    pawl_conclude(PAWL_VERDICT_TIMEOUT, play->progress, 0, NULL);
}

const pawl_step_rules pawl_order_rules = {.begin = begin_order,
                                          .look = miss_task,
                                          .watch = watch_order,
                                          .watched = 1U << PAWL_EVENT_TASK};
