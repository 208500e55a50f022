"""Writes random programs of tasks and threads that break no rule, for firmware/playground.h.

In the templates, `{n}` is a number that tells values apart, `{few}` is 1 to 3, `{mask}` some flags
and `{room}` what a wait may write to.
"""

import random
from dataclasses import dataclass, replace

TASKS, WAITS = 8, 3

EXECUTORS = ["NULL", "NULL", "&first", "&second"]
HANDLER_LINES = [2, 3]

# Any context may do these.
ACTIONS = [
    "NOTE(pawl_channel_try_send(&rendezvous, {n}));",
    "NOTE(pawl_channel_try_send(&channel, {n}));",
    "NOTE(pawl_channel_try_receive(&channel, NULL));",
    "if (fuel < 6) pawl_channel_close(&channel);",
    "NOTE(pawl_priority_channel_try_send(&ranked, {n}, {few}));",
    'NOTE(pawl_pipe_try_write(&stream, "{n}", {few}));',
    "pawl_pubsub_overwrite(&topic, {n});",
    "pawl_signal_set(&latest, {n});",
    "pawl_watch_set(&watch, {n});",
    "NOTE(pawl_event_queue_try_post(&post, &parcels[{few} % 2]));",
    "pawl_flags_set(&flags, {mask});",
    "pawl_semaphore_release(&permits, {few});",
    "NOTE(pawl_semaphore_try_acquire(&permits, 1));",
    "pawl_condition_notify_one(&condition);",
    "pawl_condition_notify_all(&condition);",
    "if (burn()) pawl_callback_at(&callback, in_beats({few}));",
    "if (burn()) pawl_irq_pend({line});",
    "if (burn()) pawl_irq_pend({line});",
    "if (burn()) NOTE(revive({task}));",
    "pawl_abort(&handles[{task}]);",
]

SLEEP = "pawl_sleep_until(in_beats({few}))"

AWAITABLES = [
    SLEEP,
    "pawl_channel_send(&rendezvous, {n})",
    "pawl_channel_receive(&rendezvous, &{room}.value)",
    "pawl_channel_send_or_closed(&channel, {n})",
    "pawl_channel_send_from_or_closed(&channel, &parcels[1].value)",
    "pawl_channel_receive_or_closed(&channel, &{room}.value)",
    "pawl_priority_channel_send(&ranked, {n}, {few})",
    "pawl_priority_channel_receive(&ranked, &{room}.value)",
    'pawl_pipe_write(&stream, "{n}", {few})',
    "pawl_pipe_read(&stream, &{room}.value, {few})",
    "pawl_pubsub_publish(&topic, {n})",
    "pawl_pubsub_receive(&topic, &MY.subscriber, &{room}.value)",
    "pawl_signal_wait(&latest, &{room}.value)",
    "pawl_watch_changed(&watch, &MY.observer, &{room}.value)",
    "pawl_service_request(&service, &{room}.request, &parcels[0].value, &{room}.value)",
    "pawl_event_queue_receive(&post, NULL)",
    "pawl_flags_wait_any(&flags, {mask}, &{room}.flags)",
    "pawl_flags_wait_all(&flags, {mask}, &{room}.flags)",
    "pawl_semaphore_acquire(&permits, {few})",
]

# A wait, and what must follow it. One may stand only inside an earlier one.
HOLDS = [
    ("pawl_once_begin(&once)", "if (!pawl_once_is_done(&once)) pawl_once_{verdict}(&once);"),
    (
        "pawl_service_accept(&service, &MY.ticket, NULL)",
        "NOTE(pawl_service_reply(&service, &MY.ticket, {n}));",
    ),
    ("pawl_mutex_lock(&mutexes[0])", "pawl_mutex_unlock(&mutexes[0]);"),
    ("pawl_rwlock_{access}(&rwlock, &MY.hold)", "pawl_rwlock_unlock(&rwlock, &MY.hold);"),
    *[
        (
            f"pawl_recursive_mutex_lock(&recursive, &MY.holds[{i}])",
            f"pawl_recursive_mutex_unlock(&recursive, &MY.holds[{i}]);",
        )
        for i in range(2)
    ],
    ("pawl_mutex_lock(&mutexes[1])", "pawl_mutex_unlock(&mutexes[1]);"),
    (
        "pawl_condition_lock_when(&MY.wait, &condition, &mutexes[2], is_lucky, NULL)",
        "pawl_mutex_unlock(&mutexes[2]);",
    ),
    (
        "pawl_zero_copy_{borrow}(&slots, &MY.slot)",
        "NOTE(*MY.slot); *MY.slot = {n}; pawl_zero_copy_{give}(&slots, MY.slot);",
    ),
]


@dataclass(frozen=True)
class Place:
    """What a statement may use, where it stands."""

    task: int | None  # None in the async function, which all share. A thread's is past the tasks'.
    is_thread: bool = False  # Nothing can abort one, so each of its waits must end.
    first_hold: int = 0
    loops: int = 0


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.tasks = self.random.randint(3, TASKS)
        self.threads = self.random.randint(0, 3)
        # With fewer objects in play, tasks meet more often.
        self.awaitables = self.random.sample(AWAITABLES, self.random.randint(6, len(AWAITABLES)))

    def fill(self, template, room=0):
        choice, randint = self.random.choice, self.random.randint
        return template.format(
            n=randint(100, 999),
            few=randint(1, 3),
            mask=randint(1, 7),
            line=choice(HANDLER_LINES),
            task=self.random.randrange(self.tasks),
            access=choice(["read", "write"]),
            verdict=choice(["finish", "abandon"]),
            borrow=choice(["reserve", "receive"]),
            give=choice(["send", "release"]),
            room=f"MY.room[{room}]",
        )

    def actions(self):
        count = self.random.randint(1, 3)
        lines = [self.fill(self.random.choice(ACTIONS)) for _ in range(count)]
        if self.random.random() < 0.2:
            mask = "{ const uint32_t state = pawl_critical_enter();"
            lines = [mask, *lines, "NOTE(0); pawl_critical_exit(state); }"]
        return [*lines, "NOTE(0);"]

    def waits(self, place, count):
        choices = list(self.awaitables)
        if place.task is not None:
            other = self.random.choice([it for it in range(self.tasks) if it != place.task])
            choices += [f"pawl_join(&handles[{other}])"]
        if place.task is not None and place.first_hold == 0:
            choices += ["pawl_call(errand, &self->errand)"]
        return [self.fill(it, room) for room, it in enumerate(self.random.sample(choices, count))]

    def plain_wait(self, place):
        patient = self.fill(SLEEP) if place.is_thread else self.waits(place, 1)[0]
        wait = self.random.choice([patient, patient, self.fill(SLEEP), "pawl_yield()"])
        return [f"PAWL_AWAIT({wait});", "NOTE(MY.room[0].value ^ MY.room[0].flags.taken);"]

    def select(self, place):
        waits = self.waits(place, self.random.randint(1, WAITS))
        if self.random.random() < 0.15 and not place.is_thread:
            group = "pawl_all"
        else:
            group = "pawl_select"
            waits += [self.fill(SLEEP)] * (self.random.random() < 0.8 or place.is_thread)
        lines = [f"PAWL_AWAIT({group}(&MY.race, {', '.join(waits)}));"]
        return lines + [
            f"if (pawl_finished(&MY.race, {i})) NOTE(pawl_outcome_of(&MY.race, {i}) << 24 ^ "
            f"MY.room[{i}].value ^ MY.room[{i}].flags.taken);"
            for i in range(min(len(waits), WAITS))
            if not waits[i].startswith("pawl_call")  # It has no outcome.
        ]

    def hold(self, place):
        if place.first_hold == len(HOLDS):
            return self.actions()
        index = self.random.randrange(place.first_hold, len(HOLDS))
        take, give = map(self.fill, HOLDS[index])
        body = ["NOTE(0);", *self.block(replace(place, first_hold=index + 1), 2), give, "NOTE(0);"]
        if self.random.random() < 0.3 and not place.is_thread:
            return [f"PAWL_AWAIT({take});", *body]
        timeout = self.fill("in_beats({few})")
        test = "if (!pawl_timed_out(&MY.race)) {"
        return [f"PAWL_AWAIT(pawl_before(&MY.race, {timeout}, {take}));", test, *body, "}"]

    def loop(self, place):
        if place.loops == 2:
            return self.actions()
        turn = f"MY.turns[{place.loops}]"
        head = f"for ({turn} = 0; {turn} < {self.random.randint(2, 4)}; {turn}++) {{"
        return [head, *self.block(replace(place, loops=place.loops + 1), 3), "}"]

    def block(self, place, most):
        kinds = [lambda _: self.actions(), self.plain_wait, self.select, self.hold, self.loop]
        chosen = self.random.choices(kinds, [5, 2, 4, 3, 1], k=self.random.randint(1, most))
        return [line for kind in chosen for line in kind(place)]

    def body(self, place, most):
        lines = ["pawl_defer(&MY.cleanup, note_cleanup, (void *)__LINE__);"]
        lines += ["pawl_pubsub_subscribe(&topic, &MY.subscriber);"]
        if place.task is not None and self.random.random() < 0.1:
            lines += [self.fill("pawl_set_deadline(&MY.deadline, in_beats({few}));")]
        return ["{", *lines, *self.block(place, most), *self.block(place, most), "}", "PAWL_END"]

    def thread(self, index):
        place = Place(self.tasks + index, is_thread=True)
        body = [*self.block(place, 4), *self.block(place, 4)]
        return [
            f"static void thread{index}(void *unused) {{",
            "struct { belongings own; errand_frame errand; } frame = {0}, *self = &frame;",
            "pawl_pubsub_subscribe_detached(&topic, &MY.subscriber);",
            "while (beat() < ROUNDS * ROUND_BEATS) {",
            *(line.replace("PAWL_AWAIT", "PAWL_BLOCK") for line in body),
            self.fill("pawl_thread_yield(); NOTE(0); pawl_thread_set_priority({few});"),
            f"PAWL_BLOCK({self.fill(SLEEP)}); }}",
            "pawl_pubsub_unsubscribe(&topic, &MY.subscriber); }",
        ]

    def revive(self):
        lines = ["static bool revive(unsigned task) {"]
        lines += ["if (pawl_fate_of(&handles[task]) == PAWL_ALIVE) return false;"]
        for task in range(self.tasks):
            spawn = f"pawl_try_spawn_into(&handles[{task}], task{task}, {self.random.randrange(4)})"
            lines += [f"if (task == {task}) return {spawn};"]
        return [*lines, "return false; }"]

    def main(self):
        levels = self.random.sample(range(1, 8), 2) + self.random.choices(range(1, 8), k=2)
        lines = ["int main(void) {", "start = pawl_now();", "callback.function = called;"]
        lines += [f"callback.executor = {self.random.choice(EXECUTORS)};"]
        lines += [f"pawl_executor_start(first, 0, {levels[0]});"]
        lines += [f"pawl_executor_start(second, 1, {levels[1]});"]
        for line in HANDLER_LINES:
            lines += [f"pawl_irq_attach({line}, handler{line}, {levels[line]});"]
            lines += [f"pawl_irq_enable({line});"]
        for task in range(self.tasks):
            lines += [f"handles[{task}].executor = {self.random.choice(EXECUTORS)};"]
        for index in range(self.threads):
            lines += [f"static PAWL_THREAD(32768) stack{index};"]
            lines += [self.fill(f"pawl_thread_start(&stack{index}, thread{index}, NULL, {{few}});")]
        return [*lines, "play(); }"]

    def program(self):
        lines = ['#include "playground.h"', "#define MY (self->own)"]
        for line in HANDLER_LINES:
            lines += [f"static void handler{line}(void) {{", "NOTE(0);", *self.actions(), "}"]
        lines += ["static void called(pawl_callback *unused) {", *self.actions(), "}"]
        lines += ["PAWL_ASYNC(errand, { belongings own; })", *self.body(Place(None), 2)]
        for task in range(self.tasks):
            lines += [f"PAWL_TASK(task{task}, {{ belongings own; errand_frame errand; }})"]
            lines += self.body(Place(task), 4)
        for index in range(self.threads):
            lines += self.thread(index)
        return "\n".join([*lines, *self.revive(), *self.main(), ""])


def program(seed):
    return Writer(seed).program()
