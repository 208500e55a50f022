"""What the search covers, what it finds, and which bounds it states."""

import pytest

from exploring import (
    ENDS_OF_A_SLEEP,
    LEVEL,
    LITTLE_EFFORT,
    duel,
    exhausts,
    explore,
    finds,
    is_bounded,
    outcome,
    program,
)
from support import BUTTON_LED, ROOT, files

FLAG = "static volatile int flag, n;"
QUICK = ("--work-limit", "1", LITTLE_EFFORT)

# What is shared, the handler's body, main's, and the outcome.
DUELS = {
    "a spin-wait ends": (FLAG, "flag = 1;", "while (!flag) {}", "exhausted"),
    "a spin for two firings": (FLAG, "n++;", "while (n < 2) {}", "livelock"),
    "a masked spin": (FLAG, "flag = 1;", "pawl_critical_enter(); while (!flag) {}", "livelock"),
    "an empty loop": (FLAG, "flag = 1;", "for (;;) {}", "livelock"),
    "a firing ends an empty loop": (FLAG, "exit(0);", "for (;;) {}", "exhausted"),
    "a spin that counts": (FLAG, "flag = 1;", "while (!flag) n++;", "bounded"),
    "a lost flag in a spin that counts": (
        FLAG,
        "flag = 1;",
        "flag = 0; while (!flag) n++;",
        "livelock",
    ),
    "a spin with a timeout": (
        FLAG,
        "flag = 1;",
        "int left = 50000; while (!flag && --left) {} PAWL_ASSERT(left != 7);",
        "assert",
    ),
    "a spin on the clock": (
        FLAG,
        "n = (int)pawl_now().us;",
        "while (pawl_now().us < 50) {} PAWL_ASSERT(n != 31);",
        "assert",
    ),
    "a lost wake-up": (FLAG, "flag = 1;", "if (!flag) pawl_wait_for_interrupt();", "deadlock"),
    "a masked sleep": (
        FLAG,
        "flag = 1;",
        "uint32_t s = pawl_critical_enter(); if (!flag) pawl_wait_for_interrupt();\n"
        "pawl_critical_exit(s); PAWL_ASSERT(flag);",
        "exhausted",
    ),
    "a storm": (FLAG, "pawl_irq_pend(0);", "", "livelock"),
    "a storm that counts": (FLAG, "n++; pawl_irq_pend(0);", "", "livelock"),
    "a null pointer": ("int a, *volatile p = &a;", "p = 0;", "if (p) *p = 1;", "crash"),
    "a double free": (
        "void *volatile p;",
        "free(p); p = 0;",
        "p = malloc(1); free(p); p = 0;",
        "crash",
    ),
    "a stack overflow": (
        "static int deep(int k) { volatile char b[4096]; b[0] = 1; "
        "return k ? deep(k + 1) + b[0] : 0; }",
        "deep(1);",
        "",
        "crash",
    ),
    "a write before all data": ("char b[4], *volatile p = b;", "for (;;) *--p = 1;", "", "crash"),
    "misuse": (FLAG, "pawl_irq_attach(0, handler, 1);", "", "misuse"),
    "main's status": (FLAG, "flag = 1;", "return flag;", "assert"),
    "a choice": (FLAG, "n = (int)pawl_test_choose(100);", "PAWL_ASSERT(n != 77);", "assert"),
    "a firing merges with a pend": (
        FLAG,
        "n++;",
        "pawl_irq_disable(0); pawl_irq_pend(0); pawl_irq_enable(0);\n"
        "uint32_t s = pawl_critical_enter(); if (n < 2) pawl_wait_for_interrupt(); "
        "pawl_critical_exit(s);",
        "deadlock",
    ),
    "hardware moves under a mask": (
        FLAG + "static void tick(void) { n++; }",
        "",
        "pawl_critical_enter(); pawl_test_event(tick, 1); int first = n; PAWL_ASSERT(first == n);",
        "assert",
    ),
}


@pytest.mark.parametrize("name", DUELS)
def test_the_outcome(pawl, name):
    *parts, expected = DUELS[name]
    assert outcome(pawl, duel(pawl, *parts), *QUICK) == expected


@pytest.mark.parametrize("path", files("scenarios/races/*.c"))
def test_the_corpus(pawl, path):
    finding = finds(pawl, ROOT / path, "-DBROKEN")
    assert f"Finding: {finding['kind']} " in (ROOT / path).read_text()
    assert all("--preemptions" in bound for bound in exhausts(pawl, ROOT / path)["bounds"])


@pytest.mark.parametrize(("priority", "expected"), [(1, "exhausted"), (2, "assert")])
def test_only_a_more_urgent_handler_nests(pawl, priority, expected):
    source = f"""
        static volatile int inside;
        static void outer(void) {{ inside = 1; inside = 0; }}
        static void inner(void) {{ PAWL_ASSERT(!inside); }}
        int main(void) {{ arm(0, outer, 1, 2); arm(63, inner, {priority}, 2); }}
    """
    assert outcome(pawl, program(pawl, source)) == expected


@pytest.mark.parametrize(
    ("main", "expected"),
    [
        ("for (;;) n = pawl_test_choose(3);", "livelock"),
        ("if (pawl_test_choose(2)) while (n != 3) n = pawl_test_choose(3);", "livelock"),
        ("while (flag) n = pawl_test_choose(2) + pawl_test_choose(2);", "livelock"),
        ("while (n != 2) n = pawl_test_choose(3);", "exhausted"),
        ("while (n != 2) n = pawl_test_choose(2) + pawl_test_choose(2);", "exhausted"),
        ("while (!flag) n = pawl_test_choose(2);", "exhausted"),
    ],
)
def test_a_loop_that_chooses_is_endless_only_if_no_choice_ends_it(pawl, main, expected):
    firmware = duel(pawl, FLAG, "flag = 1;", main)
    assert outcome(pawl, firmware, *QUICK) == expected
    shards = {outcome(pawl, firmware, *QUICK, f"--shard={i}/2") for i in (1, 2)}
    assert shards - {"exhausted"} == {expected} - {"exhausted"}


@pytest.mark.parametrize("how", ["--interruptions=2", "--jobs=2"])
@pytest.mark.parametrize(("last", "expected"), [(2, None), (3, "livelock")])
def test_a_search_that_is_cut_or_shared_sees_such_a_loop_too(pawl, how, last, expected):
    main = f"""for (n = 0; n < 60; n++) {{}}
        while (calls < 3) {{}}
        if (flag == 700) for (n = 0; n != {last};) n = pawl_test_choose(3);"""
    firmware = duel(
        pawl, FLAG + "static volatile int calls;", "calls++; flag += flag * 3 + n;", main, 3
    )
    findings = explore(pawl, firmware, *QUICK, how)["findings"]
    assert [finding["kind"] for finding in findings] == [expected] * bool(expected)


def test_shards_have_even_parts_of_a_tree_of_choices(pawl):
    main = "for (int i = 0; i < 9; i++) n = n * 3 + pawl_test_choose(3); PAWL_ASSERT(n != BAD);"
    firmware = program(pawl, f"{FLAG} int main(void) {{ {main} }}")
    shards = [f"--shard={i}/3" for i in (1, 2, 3)]
    for shard in shards:
        schedules = exhausts(pawl, firmware, "-DBAD=-1", shard, "--as-shipped")["schedules"]
        assert 3**8 * 0.9 < schedules < 3**8 * 1.1
    assert [outcome(pawl, firmware, "-DBAD=12345", shard) for shard in shards].count("assert") == 1


@pytest.mark.parametrize(
    ("attribute", "main"), [("", "atexit(check);"), ("__attribute__((destructor))", "")]
)
def test_what_runs_at_exit_is_searched(pawl, attribute, main):
    shared = f"static volatile int n; {attribute} static void check(void) {{ PAWL_ASSERT(!n); }}"
    assert outcome(pawl, duel(pawl, shared, "n = 1;", main)) == "assert"


def test_a_long_private_loop_adds_no_schedules(pawl):
    shared = FLAG + "static volatile int table[100000];"
    main = "n++; for (int i = 0; i < LENGTH; i++) table[i] = i; n++;"
    firmware = duel(pawl, shared, "n++;", main, times=3)
    short, long = (exhausts(pawl, firmware, f"-DLENGTH={n}")["schedules"] for n in (10, 100000))
    assert long <= 2 * short


def test_a_long_shared_loop_is_searched_at_every_turn(pawl):
    shared = FLAG + "static volatile char table[100000];"
    main = "for (n = 0; n < 100000; n++) table[n] = 1;"
    firmware = duel(pawl, shared, "PAWL_ASSERT(n != TURN);", main)
    assert finds(pawl, firmware, "-DTURN=77777")["interruptions"] == 1
    assert exhausts(pawl, firmware, "-DTURN=-1")["bounds"] == []


DEEP = (FLAG, "flag = flag * 3 + n;", "for (n = 0; n < TURNS; n++) {} PAWL_ASSERT(flag != BAD);")


def test_the_finding_has_the_fewest_interruptions(pawl):
    firmware = duel(pawl, *DEEP, times=8)
    for how in ([], ["--random"], ["--jobs", "2"]):
        # 3 * (3 * 9 + 9) + 9 is the most that three firings reach.
        finding = finds(pawl, firmware, "-DTURNS=9", "-DBAD=118", *how)
        assert finding["interruptions"] == 4
        assert "the fewest that fail" in finding["report"]


def test_a_search_that_is_cut_short_says_so(pawl):
    arguments = (duel(pawl, *DEEP, times=12), "-DTURNS=1000", "-DBAD=-1")
    for limit in (["--schedules", "5000"], ["--time", "1ms"]):
        report = explore(pawl, *arguments, *limit)
        assert report["result"] == "stopped"
        assert limit[0] in report["bounds"][0]
    (bound,) = exhausts(pawl, *arguments, "--interruptions", "1")["bounds"]
    assert "at most 1 interruption" in bound


def test_a_random_search_repeats_with_its_seed(pawl):
    firmware = duel(pawl, *DEEP, times=3)
    arguments = (firmware, "-DTURNS=30", "--random", "--schedules")
    first, again, other = (
        explore(pawl, *arguments, "1000000", "-DBAD=100", "--seed", seed) for seed in (5, 5, 6)
    )
    assert first["findings"] == again["findings"] != []
    assert first["schedules"] == again["schedules"] != other["schedules"]
    clean = explore(pawl, *arguments, "500", "-DBAD=-1")
    assert (clean["result"], clean["schedules"]) == ("sampled", 500)


# ---- Time ----

NAP = "PAWL_TASK(nap, {}) { PAWL_AWAIT(pawl_sleep(pawl_ms(10))); } PAWL_END"

TIMED = """
    PAWL_INTERRUPT_EXECUTOR(urgent);
    static volatile int n;
    PAWL_TASK(late, {}) { PAWL_AWAIT(pawl_sleep(pawl_ms(DELAY))); n++; } PAWL_END
    PAWL_TASK(early, {}) { n++; } PAWL_END
    int main(void)
    {
        pawl_executor_start(urgent, 0, 1);
        pawl_spawn_on(urgent, late, 1);
        pawl_spawn(early, 1);
        pawl_run();
        PAWL_ASSERT(n == 2);
    }
"""


def test_an_alarm_rings_while_code_runs(pawl):
    firmware = program(pawl, TIMED)
    finding = finds(pawl, firmware, "-DDELAY=1")
    assert any("the alarm rings" in line for line in finding["story"])
    assert "held up for 1 ms. If yours never is, give --stall" in finding["report"]
    (bound,) = exhausts(pawl, firmware, "-DDELAY=1", "--stall", "900us")["bounds"]
    assert "900 us" in bound


def test_code_is_held_up_only_as_long_as_a_chip_could_show(pawl):
    firmware = program(pawl, TIMED)
    assert "at most 1 ms (--stall)" in exhausts(pawl, firmware, "-DDELAY=5")["bounds"][0]
    finds(pawl, firmware, "-DDELAY=5", "--stall", "ANY")
    computes = "for (volatile int i = 0; i < 60000; i++) {} n++; } PAWL_END\n    int"
    firmware = program(pawl, TIMED.replace("n++; } PAWL_END\n    int", computes))
    assert "5 ms passes and the alarm rings" in finds(pawl, firmware, "-DDELAY=5")["report"]


POLLER = """
    static volatile int flag, polls;
    static void handler(void) { flag = 1; }
    PAWL_TASK(poller, {})
    {
        flag = CLEARS ? 0 : flag;
        while (!flag || FOR_EVER) {
            PAWL_AWAIT(pawl_sleep(pawl_ms(1)));
            PAWL_ASSERT(++polls != BAD || !flag);
        }
    }
    PAWL_END
    int main(void)
    {
        pawl_spawn(poller, 1);
        arm(0, handler, 1, 1);
        pawl_run();
    }
""".replace("flag = CLEARS ? 0 : flag;", "if (CLEARS) flag = 0;")


@pytest.mark.parametrize(
    ("clears", "for_ever", "bad", "options", "expected"),
    [
        (0, 0, -1, [], "bounded"),
        (0, 0, 9, [], "assert"),
        (0, 0, 40, [], "assert"),
        (0, 0, 900, ["--effort=0"], "bounded"),
        (0, 0, 900, ["--effort=0", "--patience=1000"], "assert"),
        (1, 0, -1, [], "livelock"),
        (0, 1, -1, [], "bounded"),
        (0, 1, 500, [], "assert"),
        (0, 1, 500, ["--until", "10ms"], "exhausted"),
    ],
)
def test_firmware_that_can_wake_for_ever(pawl, clears, for_ever, bad, options, expected):
    defines = [f"-DCLEARS={clears}", f"-DFOR_EVER={for_ever}", f"-DBAD={bad}"]
    assert outcome(pawl, program(pawl, POLLER), *defines, *QUICK, *options) == expected


def test_a_superloop_is_searched_up_to_a_time(pawl):
    firmware = duel(pawl, FLAG, "flag++;", "for (;;) { n++; PAWL_ASSERT(flag != BAD); }", times=2)
    assert outcome(pawl, firmware, "-DBAD=3", *QUICK) == "livelock"
    assert outcome(pawl, firmware, "-DBAD=2", "--until", "1s", *QUICK) == "assert"
    assert "1 s" in is_bounded(pawl, firmware, "-DBAD=3", "--until", "1s", *QUICK)["bounds"][1]


def test_the_reference_scenario_is_exhausted(pawl):
    steps = ["delay: 10ms", "set-pin: {pin: 16, value: 0}"]
    steps += ["delay: 40us", "set-pin: {pin: 16, value: 1}", "set-pin: {pin: 16, value: 0}"]
    steps += ['wait-serial: "count 1"', "delay: 50ms", "expect-pin: {pin: 25, value: 1}"]
    assert exhausts(pawl, pawl.scenario(BUTTON_LED, steps))["schedules"] > 10
    finding = finds(pawl, pawl.scenario(BUTTON_LED, [*steps, 'wait-serial: "count 2"']))
    assert (finding["kind"], finding["file"], finding["line"]) == ("assert", "test.yaml", 11)


def test_a_stimulus_arrives_while_code_runs_and_a_scenario_can_ask_for_that(pawl):
    steps = ["delay: 1050us", "set-pin: {pin: 3, value: 1}", "wait-serial: high"]
    firmware = program(pawl, LEVEL)
    pawl.passes(pawl.scenario(firmware, steps))
    failure = pawl.fails(pawl.scenario(firmware, steps, head="explore: true"))
    assert "the next stimulus arrives" in failure["report"]
    assert "pawl replay test.yaml --token" in failure["report"]
    pawl.passes(pawl.scenario(firmware, steps, head="explore: {stall: 10us, on-time: true}"))
    stopped = pawl.scenario(firmware, steps, head="explore: {stall: 10us, schedules: 1}")
    assert pawl("run", stopped).returncode == 3


def test_serial_input_and_output_are_part_of_the_state(pawl):
    main = "for (int c; (c = getchar()) != '.';) putchar(c);"
    firmware = duel(pawl, "", "if (NOISY) putchar('!');", main)
    test = pawl.scenario(
        firmware, ["write-serial: ab", "delay: 1ms", "write-serial: c.", "wait-serial: abc"]
    )
    exhausts(pawl, test, "-DNOISY=0")
    assert finds(pawl, test, "-DNOISY=1")["line"] == 6


def test_a_pin_that_comes_late_misses_its_deadline(pawl):
    main = """pawl_output pin = pawl_gpio_output(5, false);
        pawl_work(pawl_us(flag ? 300 : 100));
        pawl_gpio_write(pin, true);"""
    firmware = duel(pawl, FLAG, "flag = 1;", main)
    exhausts(pawl, pawl.scenario(firmware, ["wait-pin: {pin: 5, value: 1, timeout: 300us}"]))
    tight = pawl.scenario(firmware, ["wait-pin: {pin: 5, value: 1, timeout: 200us}"])
    assert finds(pawl, tight)["kind"] == "deadline"


def test_the_moments_within_a_sleep_are_named_as_a_bound(pawl):
    firmware = duel(pawl, NAP, "", "pawl_spawn(nap, 1); pawl_run();")
    assert exhausts(pawl, firmware)["bounds"][-1] == ENDS_OF_A_SLEEP


@pytest.mark.parametrize(
    ("wait", "start", "end"),
    [
        ("pawl_spawn(nap, 1); pawl_run();", 3217, 3217),
        ("pawl_work(pawl_ms(10)); PAWL_ASSERT(pawl_now().us == 10000);", 7001, 7001),
        ("while (!flag) {}", 50000, 51000),
    ],
)
def test_a_firing_comes_between_deadlines_that_are_only_compared(pawl, wait, start, end):
    check = f"PAWL_ASSERT(n < {start} || n > {end} || FIXED);"
    firmware = duel(pawl, FLAG + NAP, "n = (int)pawl_now().us; flag = 1;", wait + check)
    finding = finds(pawl, firmware, "-DFIXED=0")
    assert finding["interruptions"] == 1
    assert "s passes while `main` " in "".join(finding["story"])
    replayed = finds(pawl, firmware, "-DFIXED=0", "--token", finding["token"], command="replay")
    assert replayed["story"] == finding["story"]
    assert "moments between" in exhausts(pawl, firmware, "-DFIXED=1")["bounds"][-1]


def test_a_bounce_is_found_just_after_its_filter_ends(pawl):
    handler = """const uint64_t now = pawl_now().us;
        PAWL_ASSERT(!flag++ || now - last < 2000 || now - last > 2100); last = now;"""
    shared = FLAG + NAP + " static uint64_t last;"
    firmware = duel(pawl, shared, handler, "pawl_spawn(nap, 1); pawl_run();", times=2)
    assert outcome(pawl, firmware) == outcome(pawl, firmware, "--random") == "assert"


def test_a_step_that_judges_does_not_use_up_the_firings(pawl):
    task = """
        static volatile unsigned count, ticks;
        PAWL_TASK(button, { pawl_input pin; })
        {
            PAWL_AWAIT(pawl_gpio_wait_edge(self->pin, PAWL_FALLING));
            if (FIXED) pawl_irq_disable(0);
            count++;
            pawl_irq_disable(0);
            PAWL_ASSERT(count == ticks + 1);
            pawl_irq_enable(0);
        }
        PAWL_END"""
    main = "pawl_spawn(button, 1, .pin = pawl_gpio_input(16, PAWL_PULL_UP)); pawl_run();"
    firmware = duel(pawl, task, 'count++; ticks++; puts("tick");', main)
    press = ["delay: 5ms", "set-pin: {pin: 16, value: 0}", "delay: 5ms"]
    test = pawl.scenario(firmware, ["delay: 5ms", "expect-pin: {pin: 16, value: 1}", *press])
    assert finds(pawl, test, "-DFIXED=0")["kind"] == "assert"
    exhausts(pawl, test, "-DFIXED=1")
    exhausts(pawl, pawl.scenario(firmware, ["wait-serial: tick"]), "-DFIXED=1")
    assert finds(pawl, pawl.scenario(firmware, ["wait-serial: tock"]), "-DFIXED=1")["line"] == 3


def test_the_moments_within_declared_work_are_named_as_a_bound(pawl):
    firmware = duel(pawl, "", "", "pawl_work(pawl_ms(1));")
    assert exhausts(pawl, firmware)["bounds"] == [ENDS_OF_A_SLEEP]


@pytest.mark.parametrize(
    "meanwhile",
    ["pawl_gpio_route(input, PAWL_FALLING, 0);", "pawl_gpio_toggle(pawl_gpio_output(3, true));"],
)
def test_no_stimulus_is_lost_inside_the_simulated_pins(pawl, meanwhile):
    tasks = """
        static pawl_input input;
        PAWL_TASK(waiter, {})
        {
            PAWL_AWAIT(pawl_gpio_wait_level(input, true));
            printf("level %d", pawl_gpio_read(input));
        }
        PAWL_END
        PAWL_TASK(other, {}) { PAWL_AWAIT(pawl_sleep(pawl_us(990))); %s } PAWL_END
        int main(void)
        {
            input = pawl_gpio_input(2, PAWL_PULL_DOWN);
            pawl_spawn(waiter, 1);
            pawl_spawn(other, 1);
            pawl_run();
        }"""
    steps = ["delay: 1ms", "set-pin: {pin: 2, value: 1}", "wait-serial: level 1"]
    exhausts(pawl, pawl.scenario(program(pawl, tasks.replace("%s", meanwhile)), steps))
