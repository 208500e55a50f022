"""Misuse of the locks, the semaphore, flags and event queues fails at its line, marked HERE."""

import pytest

# `other` runs first, and outlasts `task`.
PROGRAM = """
    typedef struct { pawl_event_link link; } event;
    pawl_mutex mutex;
    pawl_recursive_mutex bus;
    pawl_recursive_hold outer, inner;
    pawl_rwlock table, index_lock;
    pawl_rwlock_hold hold, spare;
    pawl_semaphore slots = {.permits = 1, .limit = 2}, unlimited = {.permits = 1};
    pawl_condition changed;
    pawl_condition_frame frame;
    pawl_once radio;
    pawl_flags flags;
    pawl_flags_result result;
    PAWL_EVENT_QUEUE(event) queue, second_queue;
    event press;
    PAWL_BRANCHES(2) both;
    volatile bool sink;
    PAWL_TASK(other, {})
    {
        %s
        PAWL_AWAIT(pawl_sleep(pawl_ms(1000)));
    }
    PAWL_END
    PAWL_TASK(task, {})
    {
        %s
        sink = false;
    }
    PAWL_END
    int main(void) { pawl_spawn(other, 2); pawl_spawn(task, 1); pawl_run(); }
"""

READ = "PAWL_AWAIT(pawl_rwlock_read(&table, &hold));"
OUTER = "PAWL_AWAIT(pawl_recursive_mutex_lock(&bus, &outer));"
INNER = "PAWL_AWAIT(pawl_recursive_mutex_lock(&bus, &inner));"
BEGIN = "PAWL_AWAIT(pawl_once_begin(&radio));"
POST = "pawl_event_queue_post(&queue, &press);"
HERE = " // HERE\n"
FIRST = " // FIRST\n"

# What the other task does, what the task does, and words of the message. FIRST marks an earlier
# line that the message must name.
MISUSES = {
    "rwlock: read twice": (
        "",
        READ + FIRST + "PAWL_AWAIT(pawl_rwlock_read(&table, &spare));" + HERE,
        "waits for a read-write lock that it holds",
    ),
    "rwlock: upgrade in a branch": (
        "",
        READ + FIRST + "PAWL_AWAIT(pawl_all(&both, pawl_rwlock_write(&table, &spare)));" + HERE,
        "waits for a read-write lock that it holds",
    ),
    "rwlock: hold in use": (
        "",
        READ + FIRST + "PAWL_AWAIT(pawl_rwlock_read(&index_lock, &hold));" + HERE,
        "hold is already in use",
    ),
    "rwlock: hold in use, by a try": (
        READ + FIRST,
        "sink = pawl_rwlock_try_read(&table, &hold);" + HERE,
        "hold is already in use",
    ),
    "rwlock: one hold for two waits": (
        """sink = pawl_rwlock_try_write(&table, &spare);
        PAWL_AWAIT(pawl_sleep(pawl_ms(1)));
        pawl_rwlock_unlock(&table, &spare);""",
        "PAWL_AWAIT(pawl_all(&both, pawl_rwlock_read(&table, &hold), "
        "pawl_rwlock_read(&table, &hold)));" + HERE,
        "hold is already in use",
    ),
    "rwlock: unlock of the wrong lock": (
        "",
        READ + "\npawl_rwlock_unlock(&index_lock, &hold);" + HERE,
        "a hold that is not on it",
    ),
    "rwlock: unlock of another's": (
        READ + FIRST,
        "pawl_rwlock_unlock(&table, &hold);" + HERE,
        "other than its holder",
    ),
    "rwlock: held at the end": ("", READ + HERE, "ends while it holds a read-write"),
    "rwlock: hold on the stack": (
        "",
        "PAWL_AWAIT(pawl_rwlock_read(&table, &(pawl_rwlock_hold){0}));" + HERE,
        "memory on the stack",
    ),
    "rwlock: a try's hold on the stack": (
        "",
        "sink = pawl_rwlock_try_read(&table, &(pawl_rwlock_hold){0});" + HERE,
        "memory on the stack",
    ),
    "recursive: hold in use": (
        "",
        OUTER + INNER + FIRST + INNER + HERE,
        "hold is already in use",
    ),
    "recursive: outermost first": (
        "",
        OUTER + INNER + "\npawl_recursive_mutex_unlock(&bus, &outer);" + HERE,
        "outermost hold is unlocked before an inner one",
    ),
    "recursive: unlock of another's inner hold": (
        OUTER + "\n" + INNER + FIRST,
        "pawl_recursive_mutex_unlock(&bus, &inner);" + HERE,
        "other than its holder",
    ),
    "recursive: unlock of another's outermost hold": (
        OUTER + FIRST,
        "pawl_recursive_mutex_unlock(&bus, &outer);" + HERE,
        "other than its holder",
    ),
    "recursive: not locked": (
        "",
        "pawl_recursive_mutex_unlock(&bus, &outer);" + HERE,
        "not locked",
    ),
    "recursive: held at the end": ("", OUTER + "\n" + INNER + HERE, "ends while it"),
    "recursive: hold on the stack": (
        "",
        OUTER + "\nPAWL_AWAIT(pawl_recursive_mutex_lock(&bus, &(pawl_recursive_hold){0}));" + HERE,
        "memory on the stack",
    ),
    "semaphore: wait above the limit": (
        "",
        "PAWL_AWAIT(pawl_semaphore_acquire(&slots, 3));" + HERE,
        "more permits than the semaphore's limit",
    ),
    "semaphore: wait too large": (
        "",
        "PAWL_AWAIT(pawl_semaphore_acquire(&unlimited, 65536));" + HERE,
        "at most 65535",
    ),
    "semaphore: release past the limit": (
        "pawl_semaphore_release(&slots, 1);",
        "pawl_semaphore_release(&slots, 1);" + HERE,
        "past its limit",
    ),
    "semaphore: overflow": (
        "",
        "pawl_semaphore_release(&unlimited, UINT32_MAX);" + HERE,
        "past its limit",
    ),
    "condition: without the mutex": (
        "PAWL_AWAIT(pawl_mutex_lock(&mutex));",
        "PAWL_AWAIT(pawl_condition_wait(&frame, &changed, &mutex));" + HERE,
        "without holding the mutex",
    ),
    "once: needed by its initialiser": ("", BEGIN + FIRST + BEGIN + HERE, "it holds"),
    "once: never finished": ("", BEGIN + HERE, "ends while it holds"),
    "once: not begun": ("", "pawl_once_finish(&radio);" + HERE, "was not begun"),
    "once: finished by another": (
        BEGIN + FIRST,
        "pawl_once_finish(&radio);" + HERE,
        "other than its holder",
    ),
    "flags: empty mask": (
        "",
        "PAWL_AWAIT(pawl_flags_wait_all(&flags, 0, &result));" + HERE,
        "empty mask",
    ),
    "flags: result on the stack": (
        "",
        "PAWL_AWAIT(pawl_flags_wait_any(&flags, 1, &(pawl_flags_result){0}));" + HERE,
        "memory on the stack",
    ),
    "event: still queued": (POST, POST + HERE, "is still queued"),
    "event: on another queue": (
        POST,
        "sink = pawl_event_queue_try_post(&second_queue, &press);" + HERE,
        "on another queue",
    ),
    "event: on the stack": (
        "",
        "pawl_event_queue_post(&queue, &(event){0});" + HERE,
        "on the stack",
    ),
    "event: destination on the stack": (
        "",
        "PAWL_AWAIT(pawl_event_queue_receive(&queue, &(event *){0}));" + HERE,
        "memory on the stack",
    ),
}

WRONG_TYPES = {
    "event": "pawl_event_queue_post(&queue, &result);",
    "destination": "pawl_event_queue_try_receive(&queue, &press);",
    "link not first": "typedef struct { int x; pawl_event_link link; } t; PAWL_EVENT_QUEUE(t) q;",
    "condition's frame": "PAWL_AWAIT(pawl_condition_wait(&hold, &changed, &mutex));",
}


@pytest.mark.parametrize(("other", "task", "words"), MISUSES.values(), ids=MISUSES)
def test_a_misuse(pawl, other, task, words):
    firmware = pawl.source(PROGRAM % (other, task))
    failure = pawl.fails(firmware)
    where = (failure["kind"], failure.get("file"), failure.get("line"))
    assert where == ("misuse", firmware, pawl.line_of(firmware, "HERE")), failure["report"]
    assert words in failure["message"]
    if FIRST in other + task:
        assert failure["message"].endswith(f"at main.c:{pawl.line_of(firmware, 'FIRST')}")


@pytest.mark.parametrize("code", WRONG_TYPES.values(), ids=WRONG_TYPES)
def test_a_wrong_type_does_not_compile(pawl, compiler, code):
    firmware = pawl.source(PROGRAM % ("", code + HERE))
    assert f"main.c:{pawl.line_of(firmware, 'HERE')}:" in pawl.refuses(firmware)


def test_a_deadlock_on_a_condition_names_the_waiters_own_line(pawl):
    wait = "PAWL_AWAIT(pawl_condition_wait(&frame, &changed, &mutex));" + HERE
    firmware = pawl.source(PROGRAM % ("", "PAWL_AWAIT(pawl_mutex_lock(&mutex));\n" + wait))
    line = pawl.line_of(firmware, "HERE")
    assert f"waits on &changed at main.c:{line}" in pawl.fails(firmware)["report"]
