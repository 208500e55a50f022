/* One schedule on an emulated device: playing it, telling its story, and its token. */
#pragma once

#include "explorer.h"

#include <pawl/schedule.h>

typedef struct {
    const scenario *test;
    const image *built;
    uint64_t work_limit;
    uint64_t stall_us;
} device_job;

/* Plays the moves, each a pawl_schedule_move, on a device that then begins again. */
session *device_play(const device_job *job, device *running, const GArray *moves, GError **error);

/* The next LANDING message from `*index` on, or NULL. */
const pawl_message *device_next_news(const session *run, unsigned *index);

/* Plays a schedule that failed once more, on a fresh device, and tells it. */
finding *device_confirm(const device_job *job, const GArray *moves, GError **error);

finding *device_replay(const scenario *test, const image *built, const token *word,
                       const replay_order *order, GError **error);
