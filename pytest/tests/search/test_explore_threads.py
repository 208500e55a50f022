"""`pawl explore` and `pawl replay` on firmware with threads."""

import pytest

from exploring import exhausts, explore, finds, outcome, preemption_bound, program
from support import ROOT

COUNTERS = ROOT / "tools/benchmark/workloads/shared_counter_threads.c"
LOCK_ORDER = ROOT / "scenarios/races/lock-order.c"

THREADS = """
    static PAWL_THREAD(512) threads[10];
    static pawl_semaphore go;
    static pawl_mutex one, other;
    static volatile unsigned n, inside;
    static inline void wake(void) { pawl_semaphore_release(&go, 1); }
    static inline void await_wake(void) { PAWL_BLOCK(pawl_semaphore_acquire(&go, 1)); }
    static inline void nap(void) { PAWL_BLOCK(pawl_sleep(pawl_ms(1))); }
    static inline void pass_through(void) { inside = 1; inside = 0; }
    static inline void lock(pawl_mutex *mutex) { PAWL_BLOCK(pawl_mutex_lock(mutex)); }
"""


def team(pawl, *members, shared="", before="", after=""):
    """Writes firmware with threads a, b and so on. Each member is a priority and a body."""
    names = list(enumerate("abcdefghij"[: len(members)]))
    bodies = "".join(f"static void {name}(void *_) {{ {members[i][1]} }}\n" for i, name in names)
    starts = "".join(
        f"pawl_thread_start(&threads[{i}], {name}, NULL, {members[i][0]});\n" for i, name in names
    )
    main = f"int main(void) {{ {before}\n{starts} pawl_run(); {after} }}"
    return program(pawl, f"{THREADS}\n{shared}\n{bodies}{main}")


LOOKS = "PAWL_ASSERT(!inside);"


@pytest.mark.parametrize(
    ("priority", "wait", "expected"),
    [
        (1, "", "exhausted"),
        (2, "", "assert"),
        (3, "", "exhausted"),
        (1, "nap();", "exhausted"),
        (3, "nap();", "assert"),
        (1, "await_wake();", "exhausted"),
        (3, "await_wake();", "assert"),
    ],
)
def test_a_thread_comes_in_only_if_its_priority_lets_it(pawl, priority, wait, expected):
    before = "arm(0, wake, 1, 1);" if "wake" in wait else ""
    passer = "PAWL_BLOCK(pawl_sleep(pawl_us(9))); pass_through();" if wait else "pass_through();"
    firmware = team(pawl, (2, passer), (priority, wait + LOOKS), before=before)
    assert outcome(pawl, firmware).replace("bounded", "exhausted") == expected


def test_a_stimulus_brings_an_urgent_thread_in(pawl):
    waits = "PAWL_BLOCK(pawl_gpio_wait_edge(pawl_gpio_input(3, PAWL_PULL_DOWN), PAWL_RISING));"
    team(pawl, (1, "nap(); pass_through();"), (2, waits + LOOKS))
    steps = "[{delay: 1050us}, {set-pin: {pin: 3, value: 1}}, {delay: 1ms}]"
    scenario = pawl.write("edge.yaml", f"firmware: firmware.c\nsteps: {steps}")
    assert "`b` preempts `a`" in "".join(finds(pawl, scenario)["story"])


@pytest.mark.parametrize(
    "guard",
    ["pawl_critical_enter(); {} pawl_critical_exit(0);", "lock(&one); {} pawl_mutex_unlock(&one);"],
)
def test_guarded_data_is_no_finding(pawl, guard):
    adder = (1, guard.format("n++;"))
    assert exhausts(pawl, team(pawl, adder, adder, after="PAWL_ASSERT(n == 2);"))["bounds"] == []


def test_any_equal_may_be_next_at_one_preemption(pawl):
    firmware = team(pawl, (1, "pass_through();"), (1, "n = 1;"), (1, "PAWL_ASSERT(!inside || n);"))
    assert finds(pawl, firmware, "--preemptions=1")["interruptions"] == 1


def test_threads_past_the_eighth_are_rivals_too(pawl):
    members = [(2, "")] * 8 + [(1, "pass_through();"), (1, LOOKS)]
    assert outcome(pawl, team(pawl, *members), "--preemptions=1") == "assert"


def test_a_local_that_another_thread_uses_is_shared(pawl):
    owner = """volatile unsigned local = 0; lent = &local; wake(); local++;
        PAWL_BLOCK(pawl_thread_join(&threads[1])); PAWL_ASSERT(local == 2);"""
    shared = "static volatile unsigned *volatile lent;"
    firmware = team(pawl, (1, owner), (1, "await_wake(); ++*lent;"), shared=shared)
    assert "`b` wrote a local" in "".join(finds(pawl, firmware)["story"])


def test_states_that_differ_only_on_a_suspended_stack_are_told_apart(pawl):
    keeper = "const unsigned kept = pawl_test_choose(3); await_wake(); PAWL_ASSERT(kept != 0);"
    firmware = team(pawl, (2, keeper), (1, "n = pawl_test_choose(2); wake();"))
    assert outcome(pawl, firmware) == "assert"


def test_the_benchmark_is_unbounded_and_reaches_every_count(pawl):
    assert exhausts(pawl, COUNTERS, "-DOPERATIONS=1", "-DEXCLUDED=1")["bounds"] == []
    for count in range(2, 7):
        finds(pawl, COUNTERS, "-DOPERATIONS=1", f"-DEXCLUDED={count}")


def test_the_bound_is_named_when_it_cuts_and_findings_are_shortest(pawl):
    needs_four = (COUNTERS, "-DOPERATIONS=1", "-DEXCLUDED=2")
    assert exhausts(pawl, *needs_four, "--preemptions=3")["bounds"] == [preemption_bound(3)]
    assert exhausts(pawl, *needs_four, "--preemptions=0")["bounds"] == [preemption_bound(0)]
    for options in ([], ["--preemptions=4"], ["--preemptions=9"], ["--random"], ["--jobs=2"]):
        assert finds(pawl, *needs_four, *options)["interruptions"] == 4
    sampled = explore(pawl, *needs_four, "--random", "--preemptions=3", "--schedules=5000")
    assert (sampled["result"], sampled["bounds"]) == ("sampled", [preemption_bound(3)])


def test_a_scenario_sets_the_bound(pawl):
    team(pawl, (1, "pass_through();"), (1, LOOKS))
    scenario = pawl.write("none.yaml", "firmware: firmware.c\nexplore: {preemptions: 0}")
    assert exhausts(pawl, scenario)["bounds"] == [preemption_bound(0)]
    assert preemption_bound(0) in pawl("run", scenario).stdout


@pytest.mark.parametrize(
    ("writes", "expected"),
    [
        ('printf("a"); printf("b");', "assert"),
        ("putchar('a'); putchar('b');", "assert"),
        ('FILE *out = stdout; fprintf(out, "a"); fwrite("b", 1, 1, out);', "assert"),
        ('printf("%c%s", 97, "b");', "assert"),
        ('uint32_t s = pawl_critical_enter(); puts("ab"); pawl_critical_exit(s);', "exhausted"),
    ],
)
def test_a_thread_prints_between_any_two_bytes_of_another(pawl, writes, expected):
    firmware = team(pawl, (1, writes), (1, 'printf("c");'))
    assert outcome(pawl, pawl.scenario(firmware, ["wait-serial: ab"])) == expected


def test_the_firmwares_own_printf_is_searched(pawl):
    own = """extern volatile unsigned printed;
        int printf(const char *format, ...) { printed += 1; return 0; }"""
    prints = (1, 'printf("%d", 1);')
    shared, check = "volatile unsigned printed;", "PAWL_ASSERT(printed == EXPECTED);"
    lone = team(pawl, prints, shared=shared, after=check)
    exhausts(pawl, lone, pawl.write("own.c", own), "-DEXPECTED=1")
    pair = team(pawl, prints, prints, shared=shared, after=check)
    assert outcome(pawl, pair, "own.c", "-DEXPECTED=2") == "assert"


@pytest.mark.parametrize(("basepri", "expected"), [(0, "assert"), (0x40, "exhausted")])
def test_basepri_holds_off_a_switch(pawl, basepri, expected):
    adds = (1, f"__set_BASEPRI({basepri}); n++; __set_BASEPRI(0);")
    firmware = team(pawl, adds, adds, shared="#include <core_cm33.h>", after="PAWL_ASSERT(n == 2);")
    assert outcome(pawl, firmware) == expected


def test_a_periodic_thread_leaves_the_search_finite(pawl):
    firmware = team(pawl, (2, "while (!n) nap();"), (1, "pass_through(); n = 1;"))
    bounds = exhausts(pawl, firmware, "--preemptions=3", "--stall=any")["bounds"]
    assert bounds == [preemption_bound(3)]


# ---- Locks ----

BLINKER = """
    PAWL_TASK(blink, {}) { for (;;) { PAWL_AWAIT(pawl_sleep(pawl_ms(100))); } } PAWL_END
"""
FORWARD = "lock(&one); lock(&other); pawl_mutex_unlock(&other); pawl_mutex_unlock(&one);"
BACKWARD = "lock(&other); lock(&one); pawl_mutex_unlock(&one); pawl_mutex_unlock(&other);"


def test_a_cycle_of_locks_is_found_while_a_task_blinks(pawl):
    firmware = team(
        pawl, (1, FORWARD), (1, BACKWARD), shared=BLINKER, before="pawl_spawn(blink, 2);"
    )
    finding = finds(pawl, firmware)
    assert (finding["kind"], finding["interruptions"]) == ("deadlock", 1)
    assert "held by thread a" in finding["report"]
    assert "held by thread b" in finding["report"]


LOCKS = """
    static pawl_rwlock tables[2];
    static pawl_recursive_mutex buses[2];
    #define READ(i, then) TABLE(read, i, then)
    #define WRITE(i, then) TABLE(write, i, then)
    #define TABLE(how, i, then) { pawl_rwlock_hold hold = {0}; \\
        PAWL_BLOCK(pawl_rwlock_##how(&tables[i], &hold)); \\
        then pawl_rwlock_unlock(&tables[i], &hold); }
    #define BUS(i, then) { pawl_recursive_hold hold = {0}; \\
        PAWL_BLOCK(pawl_recursive_mutex_lock(&buses[i], &hold)); \\
        then pawl_recursive_mutex_unlock(&buses[i], &hold); }
    #define MUTEX(then) lock(&one); then pawl_mutex_unlock(&one);
"""


@pytest.mark.parametrize(
    ("bodies", "expected"),
    [
        (["READ(0, WRITE(1,))", "READ(1, WRITE(0,))"], "deadlock"),
        (["WRITE(0, READ(1,))", "WRITE(1, READ(0,))"], "deadlock"),
        (["READ(0, MUTEX())", "WRITE(0,)", "MUTEX(READ(0,))"], "deadlock"),
        (["BUS(0, BUS(1,))", "BUS(1, BUS(0,))"], "deadlock"),
        (["MUTEX(PAWL_BLOCK(pawl_thread_join(&threads[1]));)", "MUTEX()"], "deadlock"),
        (["READ(0, MUTEX())", "MUTEX(nap(); READ(0,))"], "exhausted"),
        (["READ(0, nap(); WRITE(1,))", "WRITE(0, READ(1,))"], "exhausted"),
    ],
)
def test_a_cycle_through_any_lock_is_found_while_a_task_blinks(pawl, bodies, expected):
    members = [(1, body) for body in bodies]
    firmware = team(pawl, *members, shared=BLINKER + LOCKS, before="pawl_spawn(blink, 2);")
    assert outcome(pawl, firmware, "--preemptions=1", "--patience=2", "--work-limit=1") == expected


def test_a_plain_run_reports_a_cycle_of_three(pawl):
    def ring(i):
        return (1, f"lock(&ring[{i}]); nap(); lock(&ring[{(i + 1) % 3}]);")

    shared = BLINKER + "static pawl_mutex ring[3];"
    run = pawl(
        "run", team(pawl, *map(ring, range(3)), shared=shared, before="pawl_spawn(blink, 2);")
    )
    assert run.returncode == 1
    assert "deadlock at 1 ms: this lock closes a cycle" in run.stdout


def test_a_cycle_that_an_abort_can_end_is_no_deadlock(pawl):
    shared = """static pawl_handle handle;
        PAWL_TASK(doomed, {}) {
            PAWL_AWAIT(pawl_mutex_lock(&other)); PAWL_AWAIT(pawl_mutex_lock(&one));
            pawl_mutex_unlock(&one); pawl_mutex_unlock(&other);
        } PAWL_END"""
    before = "pawl_spawn_into(&handle, doomed, 1);"
    ender = (0, "pawl_abort(&handle);")
    exhausts(pawl, team(pawl, (1, FORWARD), ender, shared=shared, before=before))


# ---- Spins ----

FLAGS = "static volatile unsigned wants[2], turn;"


def contender(own, condition, pause=""):
    return (
        1,
        f"""wants[{own}] = 1; turn = {1 - own};
        while (wants[{1 - own}] && {condition.format(own=own)}) {{ {pause} }}
        {LOOKS} pass_through(); wants[{own}] = 0;""",
    )


@pytest.mark.parametrize("pause", ["", "pawl_thread_yield();"])
@pytest.mark.parametrize(("condition", "expected"), [("turn != {own}", None), ("1", "livelock")])
def test_equals_that_spin_for_each_other(pawl, pause, condition, expected):
    firmware = team(pawl, *(contender(i, condition, pause) for i in (0, 1)), shared=FLAGS)
    report = explore(pawl, firmware, "--preemptions=3")
    assert report["result"] == ("found" if expected else "exhausted"), report
    assert [finding["kind"] for finding in report["findings"]] == [expected] * bool(expected)


def test_a_thread_that_the_search_starves_is_no_livelock(pawl):
    spinner = (1, "while (atomic_exchange(&taken, 1)) {} n++; taken = 0;")
    shared = "static atomic_int taken;"
    firmware = team(pawl, *[spinner] * 3, shared=shared, after="PAWL_ASSERT(n == 3);")
    exhausts(pawl, firmware)


@pytest.mark.parametrize(
    ("store", "load"),
    [
        ("wide.whole = 0x100000001;", "seen.whole = wide.whole;"),
        ('memcpy(wide.bytes, "aaaaaaaa", 8);', "memcpy(seen.bytes, wide.bytes, 8);"),
    ],
)
def test_what_is_wider_than_a_word_tears_between_threads(pawl, store, load):
    shared = "static union { volatile uint64_t whole; char bytes[8]; } wide, seen;"
    reader = (2, f"nap(); {load} PAWL_ASSERT(seen.bytes[0] == seen.bytes[4]);")
    assert outcome(pawl, team(pawl, (1, store), reader, shared=shared)) == "assert"


@pytest.mark.parametrize(("slice_ms", "expected"), [(0, "livelock"), (1, "exhausted")])
def test_only_round_robin_promises_to_end_a_spin(pawl, slice_ms, expected):
    before = f"pawl_threads_round_robin(pawl_ms({slice_ms}));"
    firmware = team(pawl, (1, "while (!n) {}"), (1, "n = 1;"), before=before)
    assert outcome(pawl, firmware, "--preemptions=2") == expected


def test_an_overflow_is_found_on_a_threads_stack(pawl):
    shared = "static unsigned dive(unsigned d) { return d > n ? dive(d + 1) + inside : 0; }"
    finding = finds(pawl, team(pawl, (1, "n = dive(1);"), shared=shared))
    assert "stack overflow" in finding["message"]


def test_too_many_threads_are_refused(pawl):
    source = """static PAWL_THREAD(128) all[65];
        static void idle(void *unused) {}
        int main(void)
        { for (int i = 0; i < 65; i++) pawl_thread_start(&all[i], idle, NULL, 1); pawl_run(); }"""
    assert "63 threads" in explore(pawl, program(pawl, source))["message"]


# ---- Atomicity, stories and replay ----


def triples(pawl, firmware):
    findings = explore(pawl, "--atomicity", firmware)["findings"]
    return {"".join(access["op"] for access in finding["accesses"]) for finding in findings}


def test_atomicity_counts_threads_that_preempt(pawl):
    assert triples(pawl, team(pawl, (1, "n++;"), (1, "n = 5;"))) == {"RWW"}
    assert triples(pawl, team(pawl, (2, "n++;"), (1, "n = 5;"))) == set()
    hands_over = team(pawl, (2, "n = 1; await_wake(); inside = n;"), (1, "n = 2; wake();"))
    assert triples(pawl, hands_over) == set()


def test_the_story_names_threads_and_tasks(pawl):
    shared = "PAWL_TASK(chore, {}) { pass_through(); } PAWL_END"
    firmware = team(pawl, (2, "nap();" + LOOKS), shared=shared, before="pawl_spawn(chore, 1);")
    story = [sentence.split(" at ")[0] for sentence in finds(pawl, firmware)["story"]]
    assert story[-5:] == [
        "`chore` wrote `inside` = 1",
        "1 ms passes and the alarm rings while `chore` is",
        "At 1 ms:",
        "`a` preempts `chore`",
        "`a` read `inside` = 1",
    ]


def test_a_token_replays_with_a_trace(pawl):
    finding = finds(pawl, LOCK_ORDER, "-DBROKEN")
    arguments = (LOCK_ORDER, "-DBROKEN", "--token", finding["token"], "--trace", "run.json")
    assert finds(pawl, *arguments, command="replay")["report"] == finding["report"]
    assert "record_sample" in (pawl.folder / "run.json").read_text()
