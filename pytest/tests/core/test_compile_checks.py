"""Mistakes that must not get as far as running, and their innocent neighbours."""

import re
from itertools import product

import pytest

from mistakes import ALLOWED, LOCALS, PRELUDE, WRONG

BUILDS = [("sim", "gcc"), ("sim", "clang"), ("qemu", "gcc")]


def task(pawl, body):
    return pawl.source(f"""{PRELUDE}
        PAWL_TASK(task, {{ int turn; }})
        {{
            {body}
        }}
        PAWL_END
        int main(void) {{ pawl_spawn(task, 1); pawl_run(); puts("ran"); }}
    """)


@pytest.mark.parametrize("body", LOCALS.values(), ids=LOCALS)
def test_a_local_across_an_await_is_refused(pawl, compiler, body):
    message = pawl.refuses(task(pawl, body), LC_ALL="C")
    assert "the local `local`" in message or "error: 'local" in message
    assert "main.c:" in message


def test_a_local_in_an_async_function_is_refused_on_every_run(pawl, compiler):
    firmware = pawl.source(f"""{PRELUDE}
        PAWL_ASYNC(inner, {{}}) {{ {LOCALS["address taken"]} }} PAWL_END
        PAWL_TASK(task, {{ inner_frame call; }})
        {{ PAWL_AWAIT(pawl_call(inner, &self->call)); }} PAWL_END
        int main(void) {{ pawl_spawn(task, 1); pawl_run(); }}
    """)
    for _ in range(2):
        assert f"main.c:{pawl.line_of(firmware, 'int local')}: the local" in pawl.refuses(firmware)


@pytest.mark.parametrize("body", ALLOWED.values(), ids=ALLOWED)
def test_sound_code_builds_without_a_warning(pawl, compiler, body):
    run = pawl("run", task(pawl, body))
    assert (run.returncode, run.stderr) == (0, "")
    assert run.stdout.startswith("ran\n")


@pytest.mark.parametrize("body", WRONG.values(), ids=WRONG)
def test_a_wrong_type_does_not_compile(pawl, compiler, body):
    firmware = task(pawl, body + " // HERE")
    assert f"main.c:{pawl.line_of(firmware, 'HERE')}:" in pawl.refuses(firmware)


@pytest.mark.parametrize("head", ["PAWL_TASK", "PAWL_ASYNC"])
@pytest.mark.parametrize(("where", "cc"), BUILDS)
def test_a_returned_value_does_not_compile(pawl, head, where, cc):
    firmware = pawl.source(f"{head}(body, {{}}) {{\nreturn -5;\n}} PAWL_END int main(void) {{}}")
    message = pawl.refuses("--target", where, firmware, CC=cc, LC_ALL="C")
    assert re.search(rf"main.c:{pawl.line_of(firmware, 'return -5')}:\d+: error", message)


SENDS = [
    ("PAWL_CHANNEL", "pawl_channel_send(&queue, value)"),
    ("PAWL_LOCAL_CHANNEL", "pawl_channel_send_or_closed(&queue, value)"),
    ("PAWL_PRIORITY_CHANNEL", "pawl_priority_channel_send(&queue, value, 1)"),
    ("PAWL_PUBSUB", "pawl_pubsub_publish(&queue, value)"),
]
ONE_WORD = ["float", "char *", "size_t", "uintptr_t", "long", "struct { void *p; }"]
# What a 64-bit compiler can tell from a word, and what it cannot.
WIDER = [
    ["double", "long long", "struct { int x, y; }"],
    ["uint64_t", "int64_t", "pawl_instant", "union { void *p; double d; }"],
]


def senders(pawl, types):
    """Firmware that has a line for each send of each type."""
    lines = [
        f"void send{i}(void) {{ typedef {element} element; static element value; "
        f"static {queue}(element, 1) queue; PAWL_BLOCK({send}); }}"
        for i, (element, (queue, send)) in enumerate(product(types, SENDS))
    ]
    return pawl.source("\n".join([*lines, "int main(void) {}"]))


@pytest.mark.parametrize(("where", "cc"), BUILDS)
def test_every_target_sends_the_same_types_by_value(pawl, where, cc):
    run = pawl("run", "--target", where, senders(pawl, ONE_WORD), CC=cc)
    assert (run.returncode, run.stderr) == (0, "")
    for types in WIDER:
        firmware = senders(pawl, types)
        message = pawl.refuses("--target", where, firmware, CC=cc)
        for i in range(len(types) * len(SENDS)):
            assert f"main.c:{pawl.line_of(firmware, f'send{i}(')}:" in message
        assert "this large with" in message


ELEMENTS = """
    static PAWL_CHANNEL(uint8_t, 4) channel;
    static PAWL_LOCAL_CHANNEL(uint8_t, 4) nearby;
    static PAWL_PRIORITY_CHANNEL(uint8_t, 4) ranked;
    static PAWL_PUBSUB(uint8_t, 4) topic;
    static PAWL_ZERO_COPY(uint8_t, 4) slots;
    static PAWL_PIPE(4) stream;
    static PAWL_SIGNAL(uint64_t) latest;
    static PAWL_WATCH(uint8_t) watch;
    PAWL_TASK(writer, { uint8_t n, *slot; }) {
        for (;; self->n++) { PAWL_AWAIT(pawl_sleep(pawl_ms(1))); %s; }
    } PAWL_END
    PAWL_TASK(reader, { uint8_t n, *slot; uint64_t wide; pawl_subscriber own; }) {
        for (;;) { %s; putchar(self->n + (int)self->wide); PAWL_AWAIT(pawl_sleep(pawl_ms(9))); }
    } PAWL_END
    int main(void) { pawl_spawn(writer, 1); pawl_spawn(reader, 1); pawl_run(); }
"""
ROUND_TRIPS = {
    "channel": (
        "PAWL_AWAIT(pawl_channel_send(&channel, self->n))",
        "PAWL_AWAIT(pawl_channel_receive(&channel, &self->n))",
    ),
    "local channel": (
        "PAWL_AWAIT(pawl_channel_send(&nearby, self->n))",
        "PAWL_AWAIT(pawl_channel_receive(&nearby, &self->n))",
    ),
    "the rest": (
        """PAWL_AWAIT(pawl_priority_channel_send(&ranked, self->n, 1));
        PAWL_AWAIT(pawl_pubsub_publish(&topic, self->n));
        PAWL_AWAIT(pawl_pipe_write(&stream, &self->n, 1));
        PAWL_AWAIT(pawl_zero_copy_reserve(&slots, &self->slot));
        *self->slot = self->n;
        pawl_zero_copy_send(&slots, self->slot);
        pawl_signal_set(&latest, self->n);
        pawl_watch_set(&watch, self->n)""",
        """pawl_pubsub_subscribe(&topic, &self->own);
        PAWL_AWAIT(pawl_priority_channel_receive(&ranked, &self->n));
        PAWL_AWAIT(pawl_pubsub_receive(&topic, &self->own, &self->n));
        PAWL_AWAIT(pawl_pipe_read(&stream, &self->n, 1));
        PAWL_AWAIT(pawl_zero_copy_receive(&slots, &self->slot));
        pawl_zero_copy_release(&slots, self->slot);
        PAWL_AWAIT(pawl_signal_wait(&latest, &self->wide));
        pawl_watch_try_get(&watch, &self->n);
        pawl_pubsub_unsubscribe(&topic, &self->own)""",
    ),
}


@pytest.mark.parametrize("trip", ROUND_TRIPS.values(), ids=ROUND_TRIPS)
def test_a_release_build_reaches_slots_without_a_warning(pawl, trip):
    run = pawl("flash", pawl.source(ELEMENTS % trip), "--release", "--output", "main.uf2")
    assert (run.returncode, run.stderr) == (0, "")


def test_a_wait_in_a_handler_does_not_compile(pawl, compiler):
    firmware = pawl.source("void handler(void) { pawl_sleep(pawl_ms(1)); }\nint main(void) {}")
    assert "pawl_waits_belong_inside_PAWL_AWAIT" in pawl.refuses(firmware)


def test_other_code_gets_warnings_and_never_errors(pawl, compiler):
    firmware = pawl.source("""
        volatile int port;
        int before(void) { int unset; if (port) { unset = port; } port = 1; return unset; }
        PAWL_TASK(task, {}) { PAWL_AWAIT(pawl_yield()); } PAWL_END
        int after(void) { int unset; if (port) { return unset; } }
        #warning careful
        int main(void) { pawl_spawn(task, 1); pawl_run(); }
    """)
    for _ in range(2):
        run = pawl("run", firmware)
        assert run.returncode == 0, run.stderr
        assert "careful" in run.stderr


def test_release_firmware_is_refused_with_a_checked_library(pawl, target):
    firmware = pawl.source("int main(void) {}")
    assert "this library is a checked build" in pawl.refuses(
        "--target", target, "-DPAWL_RELEASE", firmware
    )


def test_a_thread_that_asks_for_an_outcome_is_told_where_to_find_it(pawl, compiler):
    firmware = pawl.source("int main(void) { return pawl_io_ok(); }")
    assert "the outcome is the value of `PAWL_BLOCK`" in pawl.refuses(firmware)
