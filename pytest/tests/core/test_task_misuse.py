"""Misuse of mutexes, channels, handles, cleanups and local objects is told with its place."""

import pytest

from support import line_of

PROGRAM = """
#include <pawl/pawl.h>
static pawl_mutex bus;
static pawl_handle handle;
static PAWL_CHANNEL(int, 1) numbers;
static PAWL_LOCAL_CHANNEL(int, 1) nearby;
static PAWL_SIGNAL(int) never;
PAWL_INTERRUPT_EXECUTOR(urgent);
PAWL_INTERRUPT_EXECUTOR(twin);
static void nothing(void *unused) {}
static void handler(void) { %(handler)s
}
PAWL_TASK(other, {}) { %(other)s
    PAWL_AWAIT(pawl_signal_wait(&never, NULL));
}
PAWL_END
PAWL_ASYNC(nap, {}) { PAWL_AWAIT(pawl_sleep(pawl_ms(1))); }
PAWL_END
PAWL_TASK(culprit, { PAWL_BRANCHES(2) race; pawl_cleanup cleanup; nap_frame nap; }) {
%(culprit)s
}
PAWL_END
int main(void) {
    pawl_executor_start(urgent, 1, 2);
    pawl_irq_attach(0, handler, 3);
    pawl_irq_enable(0);
    pawl_spawn_on(urgent, other, 1);
    pawl_spawn(culprit, 1);
    pawl_run();
}
"""
LOCK = "PAWL_AWAIT(pawl_mutex_lock(&bus)); /* EARLIER */\n"
UNLOCK = "pawl_mutex_unlock(&bus); /* HERE */"
USE_NEARBY = "pawl_channel_try_receive(&nearby, NULL);"
NAP = "pawl_call(nap, &self->nap)"
NESTED = "pawl_select(&self->race, pawl_yield(), pawl_select(&self->race, pawl_yield()))"
DEFER = "pawl_defer(&self->cleanup, nothing, NULL);"


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        ({"culprit": UNLOCK}, ["task culprit", "not locked", "&bus"]),
        ({"other": LOCK, "culprit": UNLOCK}, ["task culprit", "other than its holder", "&bus"]),
        ({"culprit": LOCK + "pawl_irq_pend(0);", "handler": UNLOCK}, ["other than its holder"]),
        (
            {"culprit": LOCK + "PAWL_AWAIT(pawl_mutex_lock(&bus)); /* HERE */"},
            ["task culprit", "that it holds", "&bus"],
        ),
        (
            {
                "culprit": LOCK
                + "PAWL_AWAIT(pawl_within(&self->race, pawl_ms(1), pawl_mutex_lock(&bus)));"
                " /* HERE */"
            },
            ["task culprit", "that it holds"],
        ),
        (
            {"culprit": "PAWL_AWAIT(pawl_mutex_lock(&bus)); /* HERE */"},
            ["task culprit", "ends while it holds", "&bus"],
        ),
        (
            {
                "culprit": "pawl_channel_close(&numbers);\n"
                "PAWL_AWAIT(pawl_channel_receive(&numbers, NULL)); /* HERE */"
            },
            ["task culprit", "closed channel", "&numbers"],
        ),
        (
            {"other": USE_NEARBY + " /* EARLIER */", "culprit": USE_NEARBY + " /* HERE */"},
            ["task culprit", "second executor", "&nearby"],
        ),
        (
            {"culprit": "pawl_irq_pend(0);", "handler": USE_NEARBY + " /* HERE */"},
            ["a handler uses a local object", "&nearby"],
        ),
        (
            {"culprit": f"PAWL_AWAIT(pawl_all(&self->race, {NAP}, {NAP})); /* HERE */"},
            ["a frame each"],
        ),
        ({"culprit": f"PAWL_AWAIT({NESTED}); /* HERE */"}, ["branches of its own"]),
        ({"culprit": DEFER + "\n" + DEFER + " /* HERE */"}, ["already pending"]),
        ({"culprit": "pawl_cleanup_run(&self->cleanup); /* HERE */"}, ["not pending"]),
        ({"culprit": "pawl_executor_start(twin, 2, 2); /* HERE */"}, ["another executor"]),
        ({"culprit": "pawl_irq_pend(0);", "handler": "pawl_run(); /* HERE */"}, ["may not call"]),
    ],
)
def test_it_is_caught(pawl, parts, words):
    code = PROGRAM % ({"handler": "", "other": "", "culprit": ""} | parts)
    path = pawl.folder / pawl.write("misuse.c", code)
    failure = pawl.fails(path.name)
    assert (failure["kind"], failure["line"]) == ("misuse", line_of(path, "/* HERE */"))
    assert [word for word in words if word not in failure["message"]] == []
    if "/* EARLIER */" in code:
        assert f"misuse.c:{line_of(path, '/* EARLIER */')}" in failure["message"]
    if "handler" in parts:
        assert "in task" not in failure["message"]


SLIPS = """
    typedef uint8_t pair[2];
    typedef struct { const uint8_t *bytes; size_t size; } span;
    static PAWL_THREAD(1024) thread;
    static PAWL_CHANNEL(const uint8_t *, 1) pointers;
    static PAWL_CHANNEL(uint64_t, 1) wide;
    static PAWL_BRANCHES(2) limit;
    static void run(void *unused) {}
    PAWL_ASYNC(use, { int tag; const uint8_t *bytes; span span; }) {
        PAWL_AWAIT(pawl_sleep(pawl_ms(self->tag)));
    } PAWL_END
    static use_frame shared;
    PAWL_ASYNC(wrap, {}) { PAWL_AWAIT(pawl_call(use, &shared, 5)); } PAWL_END
    PAWL_TASK(child, { const uint8_t *bytes; }) {} PAWL_END
    PAWL_TASK(user, { wrap_frame wrap; }) {
        PAWL_AWAIT(pawl_within(&limit, pawl_ms(9), pawl_call(wrap, &self->wrap)));
    } PAWL_END
    static void handler(void) { %(handler)s
    }
    PAWL_TASK(culprit, { PAWL_BRANCHES(2) race; use_frame own; }) { %(task)s
    } PAWL_END
    int main(void) {
        pawl_irq_attach(0, handler, 3);
        pawl_irq_enable(0);
        pawl_irq_pend(0);
        pawl_spawn(user, 2);
        pawl_spawn(culprit, 1);
        %(main)s
        pawl_run();
    }
"""
LITERAL = "compound literal"
OWN = "pawl_call(use, &self->own, "
SLIPS_MADE = {
    "array to a call": ("task", f"PAWL_AWAIT({OWN}.bytes = (uint8_t[]){{1, 2}}));", LITERAL),
    "named array": ("task", f"PAWL_AWAIT({OWN}.bytes = (const pair) {{1, 2}}));", LITERAL),
    "within a struct, under a timeout": (
        "task",
        f"PAWL_AWAIT(pawl_within(&self->race, pawl_ms(1), {OWN}.span = {{&(uint8_t){{1}}, 1}})));",
        LITERAL,
    ),
    "spawn from a task": ("task", "pawl_spawn(child, 1, (pair){1, 2});", LITERAL),
    "spawn from a handler": ("handler", "pawl_spawn(child, 1, (pair){1, 2});", LITERAL),
    "spawn from main": ("main", "pawl_spawn(child, 1, (uint8_t[]){1, 2});", LITERAL),
    "thread's argument": ("main", "pawl_thread_start(&thread, run, &(int){1}, 1);", LITERAL),
    "sent pointer": ("task", "PAWL_AWAIT(pawl_channel_send(&pointers, (pair){1}));", LITERAL),
    "source, with room": (
        "task",
        "PAWL_AWAIT(pawl_channel_send_from(&wide, &(uint64_t){1}));",
        "on the stack",
    ),
    "frame of two tasks": ("task", "PAWL_AWAIT(pawl_call(use, &shared));", "a frame each"),
    "frame of a task and a thread": (
        "main",
        "PAWL_BLOCK(pawl_sleep(pawl_ms(2))); PAWL_BLOCK(pawl_call(use, &shared));",
        "a frame each",
    ),
    "branches of two tasks": (
        "task",
        "PAWL_AWAIT(pawl_select(&limit, pawl_yield()));",
        "branches of its own",
    ),
}


@pytest.mark.parametrize(("place", "slip", "words"), SLIPS_MADE.values(), ids=SLIPS_MADE)
@pytest.mark.parametrize(("where", "cc"), [("sim", "gcc"), ("sim", "clang"), ("qemu", "gcc")])
def test_memory_that_is_gone_or_in_use_is_caught(pawl, where, cc, place, slip, words):
    parts = {"handler": "", "task": "", "main": "", place: slip + " /* HERE */"}
    firmware = pawl.source(SLIPS % parts)
    failure = pawl.fails("--target", where, firmware, CC=cc)
    assert (failure["kind"], failure["line"]) == ("misuse", pawl.line_of(firmware, "HERE"))
    assert words in failure["message"]


def test_forgetting_pawl_run_does_not_pass(pawl, target):
    code = "PAWL_TASK(idle, {}) {} PAWL_END int main(void) { pawl_spawn(idle, 1); }"
    assert "call pawl_run" in pawl.fails("--target", target, pawl.source(code))["message"]
