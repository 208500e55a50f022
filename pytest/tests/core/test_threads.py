"""What a user is told about threads: reports, order, the fixture, gdb, and misuse."""

import re

import pytest

from exploring import exhausts, finds
from support import FIRMWARE, line_of

CONTENTION = FIRMWARE / "contention.c"

PROGRAM = """
#include <pawl/pawl.h>
static PAWL_THREAD(1024) first, second;
static pawl_mutex bus;
static pawl_rwlock table;
static PAWL_LOCAL_SIGNAL(int) nearby;
static volatile int port;
PAWL_THREAD_EXECUTOR(hosted);
static void nap(void *unused) { PAWL_BLOCK(pawl_sleep(pawl_ms(1))); } /* NAP */
static int dive(int depth) { return depth < 0 ? 0 : port - dive(depth + 1) * port; }
__attribute__((noinline)) static void forget_hold(void) {
    pawl_rwlock_hold holds[4] = {0};
    PAWL_BLOCK(pawl_rwlock_read(&table, holds));
}
static void handler(void) { %(handler)s
}
PAWL_ASYNC(callee, {}) { nap(NULL); }
PAWL_END
PAWL_TASK(job, {}) { %(task)s
}
PAWL_END
static void serve(void *unused) { pawl_thread_serve(hosted); }
static void worker(void *is_culprit) { if (is_culprit) { %(thread)s
} }
int main(void) {
    pawl_irq_attach(0, handler, 1);
    pawl_irq_enable(0);
    pawl_thread_start(&first, worker, NULL, 2);
    pawl_thread_start(&second, worker, &second, 1);
    %(main)s
}
"""
LOCK = "PAWL_BLOCK(pawl_mutex_lock(&bus));"
READ = "PAWL_BLOCK(pawl_rwlock_read(&table, &hold));"
SERVE = "pawl_spawn_on(hosted, job, 1); pawl_thread_serve(hosted);"
SET_NEARBY = "pawl_signal_set(&nearby, 1);"


def program(pawl, **parts):
    defaults = {"handler": "", "task": "", "thread": "", "main": "pawl_run();"}
    return pawl.write("main.c", PROGRAM % (defaults | parts))


def test_a_report_tells_who_is_preempted_and_who_holds_what(pawl, target):
    scenario = pawl.scenario(CONTENTION, ["delay: 7ms", "expect-pin: {pin: 1, value: 1}"])
    report = pawl.fails("--target", target, scenario)["report"]
    if target != "sim":
        report, marks = re.subn(r"; stack [1-9]\d+ of 1\d\d\d bytes", "", report)
        assert marks == 2
    report = re.sub(r"\S*contention.c:", "", report)
    holds, waits = (line_of(CONTENTION, mark) for mark in ("HOLDS", "WAITS"))
    lock = "pawl_mutex_lock(&bus)"
    assert (
        "\nThreads\n"
        "  main (priority 31) waits on pawl_run()\n"
        f"  logger (priority 1, inherits 3) is preempted, after {lock} at {holds}\n"
        f"  control (priority 3) waits on {lock} at {waits}, held by thread logger\n"
        "\nTasks\n"
        "  urgent (priority 4) is running, since"
    ) in report
    events = re.findall(r" ms  (\w+) +(.*)", report)
    assert events[-3:] == [("thread", "control"), ("thread", "logger resumes"), ("task", "urgent")]


def test_the_order_counts_a_run_after_a_preemption(pawl, target):
    def run(order):
        return (
            "--target",
            target,
            pawl.scenario(CONTENTION, ["delay: 1ms", f"expect-order: {order}"]),
        )

    pawl.passes(*run("[control, logger, urgent, logger, control]"))
    assert "logger in place of urgent" in pawl.fails(*run("[control, urgent, logger]"))["seen"]


def test_the_fixture_lists_threads(pawl_start):
    board = pawl_start(CONTENTION)
    board.advance("7ms")
    assert [(it.name, it.is_thread, it.state, it.priority, it.inherits) for it in board.tasks] == [
        ("main", True, "waiting", 31, False),
        ("logger", True, "preempted", 1, True),
        ("control", True, "waiting", 3, False),
        ("urgent", False, "running", 4, False),
    ]
    assert board.task("urgent").stack_used is None


def test_gdb_lists_threads(pawl, target):
    commands = "break pawl_work\ncontinue\ncontinue\npawl-tasks\ndelete\ncontinue\n"
    run = pawl.debug(commands, "--target", target, CONTENTION)
    assert re.findall(r"((?:thread )?\w+) \(priority \d+\) PAWL_TASK_(\w+)", run.stderr) == [
        ("thread main", "WAITING"),
        ("thread logger", "PREEMPTED"),
        ("thread control", "WAITING"),
        ("urgent", "RUNNING"),
    ]


@pytest.mark.parametrize(
    ("parts", "kind", "words"),
    [
        ({"thread": "PAWL_ASSERT(port);"}, "assert", "in thread worker#2: port"),
        ({"thread": "port = dive(0);"}, "crash", "in thread worker#2: stack overflow"),
        (
            {"thread": SERVE, "task": "port = dive(0);"},
            "crash",
            "in task job of thread worker#2: stack overflow",
        ),
        (
            {"main": "pawl_spawn_on(hosted, job, 1); pawl_run();"},
            "deadlock",
            "no thread serves the executor of task job",
        ),
        (
            {"main": "PAWL_THREAD(512) local = {0}; pawl_thread_start(&local, nap, NULL, 1);"},
            "misuse",
            "a thread must be static",
        ),
        (
            {"thread": "PAWL_THREAD(256) local = {0}; pawl_thread_start(&local, nap, NULL, 1);"},
            "misuse",
            "in thread worker#2: a thread must be static",
        ),
        ({"thread": "forget_hold(); nap(NULL);"}, "misuse", "has returned with a lock"),
        (
            {"thread": f"for (;;) {{ pawl_rwlock_hold hold = {{0}}; {READ} }}"},
            "misuse",
            "has returned with a lock",
        ),
        ({"thread": f"pawl_rwlock_hold hold; {READ}"}, "misuse", "did not start as zero"),
        ({"main": ""}, "misuse", "the threads that it started never ran"),
        (
            {"thread": "pawl_rwlock_hold hold = {0};" + READ},
            "misuse",
            "in thread worker#2: a thread ends while it holds a lock",
        ),
    ],
)
def test_a_failure_names_the_thread(pawl, target, parts, kind, words):
    failure = pawl.fails("--target", target, "--junit", "junit.xml", program(pawl, **parts))
    assert failure["kind"] == kind
    assert failure["message"].count("in thread") <= 1
    assert words in failure["message"]
    assert words in (pawl.folder / "junit.xml").read_text()


UNZEROED = {
    "hold": f"pawl_rwlock_hold hold; {READ}",
    "recursive hold": "static pawl_recursive_mutex lock; pawl_recursive_hold hold;"
    "PAWL_BLOCK(pawl_recursive_mutex_lock(&lock, &hold));",
    "request": "static PAWL_SERVICE(int, int) service; pawl_request request; int number = 0;"
    "PAWL_BLOCK(pawl_service_request(&service, &request, &number, &number));",
    "ticket": "static PAWL_SERVICE(int, int) service; pawl_ticket ticket;"
    "PAWL_BLOCK(pawl_service_accept(&service, &ticket, NULL));",
    "observer": "static PAWL_WATCH(int) watch; pawl_observer observer;"
    "PAWL_BLOCK(pawl_watch_changed(&watch, &observer, NULL));",
}


@pytest.mark.usefixtures("compiler")
@pytest.mark.parametrize("code", UNZEROED.values(), ids=UNZEROED)
def test_the_simulator_does_not_take_an_unset_local_for_zero(pawl, code):
    name = program(pawl, thread=code)
    assert "did not start as zero" in pawl.fails(name)["message"]
    assert "did not start as zero" in finds(pawl, name)["message"]


@pytest.mark.parametrize("condition", ["!port", "true"])
def test_equals_that_only_spin_are_a_livelock_under_round_robin_too(pawl, condition):
    spin = f"while ({condition}) {{}}"
    main = f"pawl_threads_round_robin(pawl_ms(1)); pawl_thread_set_priority(1); {spin}"
    name = program(pawl, thread=spin, main=main)
    failure = pawl.fails("--work-limit=1", name)
    assert (failure["kind"], failure["time_us"]) == ("livelock", 30_000)
    assert "take turns to spin" in finds(pawl, name, "--work-limit=1")["message"]


def test_spinning_equals_may_wait_longer_for_a_timer(pawl):
    spin = "while (!port) {}"
    main = f"pawl_threads_round_robin(pawl_ms(1)); pawl_thread_set_priority(1); {spin}"
    task = "PAWL_AWAIT(pawl_sleep(pawl_ms(100))); port = 1;"
    thread = f"pawl_spawn_on(hosted, job, 3); {spin}"
    start = "static PAWL_THREAD(512) third; pawl_thread_start(&third, serve, NULL, 3);"
    pawl.passes("--work-limit=1", program(pawl, thread=thread, task=task, main=start + main))


def test_an_empty_loop_is_given_up_at_the_same_time_in_each_run(pawl):
    task = "for (;;) { PAWL_AWAIT(pawl_sleep(pawl_ms(1))); }"
    name = program(pawl, thread="for (;;) {}", task=task, main="pawl_spawn(job, 2); pawl_run();")
    assert pawl.fails("--work-limit=1", name) == pawl.fails("--work-limit=1", name)


@pytest.mark.usefixtures("compiler")
def test_a_thread_local_is_not_shared_and_counts_as_state(pawl):
    name = pawl.write(
        "main.c",
        """
        #include <pawl/pawl.h>
        static PAWL_THREAD(1024) first, second;
        static _Thread_local volatile int turns;
        static void count(void *unused) {
            PAWL_ASSERT(turns == 0);
            while (++turns < TURNS) {}
        }
        int main(void) {
            pawl_thread_start(&first, count, NULL, 1);
            pawl_thread_start(&second, count, NULL, 1);
            pawl_run();
            return turns;
        }""",
    )
    pawl.passes("-DTURNS=100000", name)
    pawl.passes("-DTURNS=3", "--sanitize", name)
    exhausts(pawl, "-DTURNS=3", name)


def test_a_thread_that_is_started_again_keeps_its_number(pawl):
    again = "pawl_run(); port = 1; pawl_thread_start(&second, worker, &second, 1); pawl_run();"
    failure = pawl.fails(program(pawl, thread="PAWL_ASSERT(!port);", main=again))
    assert "in thread worker#2: " in failure["message"]


def test_a_thread_that_starves_the_one_that_it_waits_for_is_a_livelock(pawl):
    main = "pawl_thread_set_priority(0); port = 1;"
    failure = pawl.fails(program(pawl, thread="while (!port) {}", main=main))
    assert failure["message"].startswith("livelock at 0 ms in thread worker#2: ")


def test_threads_that_yield_to_each_other_for_ever_are_a_livelock(pawl):
    spin = "while (!port) { pawl_thread_yield(); }"
    main = f"pawl_thread_set_priority(1); {spin}"
    failure = pawl.fails(program(pawl, thread=spin, main=main))
    assert (failure["kind"], failure["time_us"]) == ("livelock", 0)


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        ({"thread": "pawl_irq_pend(0);", "handler": "nap(NULL);"}, "and not a handler"),
        ({"thread": "pawl_spawn(job, 1);", "task": "nap(NULL);"}, "in task job: only a thread"),
        (
            {"thread": "callee_frame frame; PAWL_BLOCK(pawl_call(callee, &frame));"},
            "not a task or an async function",
        ),
        (
            {
                "thread": "callee_frame frame; PAWL_BRANCHES(2) race;"
                "PAWL_BLOCK(pawl_within(&race, pawl_ms(1), pawl_call(callee, &frame)));"
            },
            "not a task or an async function",
        ),
        ({"thread": "(void)pawl_critical_enter(); nap(NULL);"}, "inside a critical section"),
        ({"thread": LOCK + " /* HERE */"}, "worker#2: a thread ends while it holds a mutex (&bus)"),
        ({"thread": f"{LOCK}\n{LOCK} /* HERE */"}, "a thread locks a mutex that it holds"),
        ({"main": "pawl_thread_start(&first, nap, NULL, 1); /* HERE */"}, "join it first"),
        ({"thread": "PAWL_BLOCK(pawl_thread_join(&second)); /* HERE */"}, "joins itself"),
        ({"thread": "pawl_thread_start(&first, nap, NULL, 32); /* HERE */"}, "from 0 to 31"),
        ({"thread": "pawl_run(); /* HERE */"}, "only main may call pawl_run"),
        ({"main": "pawl_thread_serve(hosted); /* HERE */"}, "main has an executor already"),
        (
            {"thread": SET_NEARBY + " /* HERE */", "main": SET_NEARBY + " pawl_run();"},
            "second executor",
        ),
        (
            {
                "thread": "pawl_irq_pend(0);",
                "handler": "pawl_thread_start(&first, nap, NULL, 1); /* HERE */",
            },
            "a handler may not start a thread",
        ),
    ],
)
def test_misuse_is_told_with_its_line(pawl, parts, words):
    name = program(pawl, **parts)
    failure = pawl.fails(name)
    mark = "/* HERE */" if "/* HERE */" in "".join(parts.values()) else "/* NAP */"
    assert (failure["kind"], failure["line"]) == ("misuse", pawl.line_of(name, mark))
    assert words in failure["message"]


@pytest.mark.usefixtures("compiler")
def test_blocking_in_a_body_does_not_compile(pawl):
    assert "a task may not block; use PAWL_AWAIT" in pawl.refuses(program(pawl, task=LOCK))


@pytest.mark.usefixtures("compiler")
def test_an_await_in_a_thread_does_not_compile(pawl):
    firmware = program(pawl, thread="PAWL_AWAIT(pawl_sleep(pawl_ms(1)));")
    assert "in a thread use PAWL_BLOCK" in pawl.refuses(firmware)


def test_starting_a_thread_masks_no_longer_among_many(pawl):
    firmware = pawl.source("""
        PAWL_TASK_POOL(sleeper, COUNT, {}) { PAWL_AWAIT(pawl_sleep(pawl_ms(1))); } PAWL_END
        static PAWL_THREAD(512) threads[COUNT / 10];
        static void work(void *unused) {}
        int main(void) {
            for (int i = 0; i < COUNT; i++) { pawl_spawn(sleeper, 1); }
            for (int i = 0; i < COUNT / 10; i++) { pawl_thread_start(&threads[i], work, NULL, 2); }
            pawl_run();
        }
    """)
    scenario = pawl.scenario(firmware, ["delay: 100ms"], head="limits: {masked: 400}")
    pawl.passes("--target", "qemu", "-DCOUNT=300", scenario)
