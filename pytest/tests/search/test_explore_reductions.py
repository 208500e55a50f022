"""Generated programs reach the same outcomes with reductions as without, and however a search is
divided. A program writes each outcome past the console, so that all schedules' can be read."""

import random

import pytest

from exploring import explore, program

# The last three have hardware that looks at a pending line.
SEEDS = [*range(24), 64, 77, 105]
VARIABLES = ["a", "b", "c"]

TELL = """
    #include <pawl_host.h>
    #define TELL(data) pawl_host_tell(PAWL_HOST_OUTCOME, (uintptr_t)&data, sizeof data / 4, 0, 0)
"""

NAMES = ["a", "b", "c", "seen", "pends", "wide", "bits", "first", "second"]
SHARED = (
    TELL
    + """
    struct {
        volatile unsigned a, b, c, seen[4], pends[4];
        volatile uint64_t wide;
        volatile struct { unsigned of_a : 4, of_b : 4, of_c : 4; } bits;
        struct { unsigned x, y; } first, second;
    } all;
"""
)
SHARED += "".join(f"#define {name} all.{name}\n" for name in NAMES)


def statement(dice, context, depth=0):
    one, other = dice.choice(VARIABLES), dice.choice(VARIABLES)
    line = dice.randrange(2)
    seen = f"seen[{context}] = seen[{context}] * 5"
    choices = [
        f"{one} = {other} + {context + 1};",
        f"{one}++;",
        f"{seen} + {one};",
        f"wide = wide * 3 + 0x100000001 * {context + 1};",
        f"{seen} + (unsigned)(wide >> 32) - (unsigned)wide;",
        f"bits.of_{one} = {context + 1};",
        dice.choice(["first = second;", "second.x++; second.y++;"]),
        f"{seen} + NVIC_GetPendingIRQ({line});",
        f"{dice.choice(['NVIC_ClearPendingIRQ', 'NVIC_DisableIRQ', 'NVIC_EnableIRQ'])}({line});",
        f"if (!pends[{context}]++) pawl_irq_pend({line});",
        f"{one} = pawl_test_choose(2);",
    ]
    if depth == 0:
        inner = statement(dice, context, 1)
        choices += [
            f"if ({one}) {{ {inner} }}",
            f"{{ uint32_t s = pawl_critical_enter(); {inner} pawl_critical_exit(s); }}",
        ] * 2
    return dice.choice(choices)


def generate(seed):
    dice = random.Random(seed)

    def body(context, count):
        return "\n".join(statement(dice, context) for _ in range(count))

    sources = dice.choice([["pawl_test_irq(1, 1);"], ["pawl_test_event(hardware, 1);"]])
    if dice.randrange(3) == 0:
        sources = ["pawl_test_irq(1, 1);", "pawl_test_event(hardware, 1);"]
    return f"""
        #include <pawl_cmsis.h>
        enum {{ PRIORITY = {dice.randrange(1, 4)} }};
        {SHARED}
        void first_handler(void) {{ {body(1, 2)} }}
        void second_handler(void) {{ {body(2, 1)} }}
        void hardware(void) {{ {body(3, 1)} }}
        int main(void)
        {{
            arm(0, first_handler, 2, 0);
            arm(1, second_handler, PRIORITY, 0);
            {"".join(sources)}
            pawl_test_irq(0, {3 - len(sources)});
            {body(0, 3)}
            pawl_critical_enter();
            TELL(all);
        }}
    """


def outcomes(pawl, *arguments):
    run = pawl("explore", "--as-shipped", *arguments)
    assert run.returncode == 0, run.stdout + run.stderr
    return {line for line in run.stderr.splitlines() if line.startswith("outcome")}


def triples(pawl, *arguments):
    findings = explore(pawl, "--atomicity", *arguments)["findings"]
    return sorted(str(finding["accesses"]) for finding in findings)


@pytest.mark.parametrize("seed", SEEDS)
def test_reductions_and_shards_lose_no_outcome(pawl, seed):
    firmware = program(pawl, generate(seed))
    expected = outcomes(pawl, firmware, "--no-reductions")
    assert expected
    assert outcomes(pawl, firmware) == expected
    assert set.union(*(outcomes(pawl, firmware, f"--shard={i}/3") for i in (1, 2, 3))) == expected
    if seed % 4 == 0:
        assert triples(pawl, firmware) == triples(pawl, firmware, "--no-reductions")


def thread_statement(dice, context):
    """Mostly one of the above. `lent` points into main's stack."""
    inner = statement(dice, context, 1)
    own = [
        f"PAWL_BLOCK(pawl_mutex_lock(&lock)); {inner} pawl_mutex_unlock(&lock);",
        f"*lent = *lent * 2 + {context + 1};",
        f"{{ const unsigned kept = a; pawl_thread_yield(); b = kept + {context}; }}",
        f"PAWL_BLOCK(pawl_sleep(pawl_us({context + 1}))); {inner}",
    ]
    return dice.choice([*own, *(statement(dice, context) for _ in range(4))])


def generate_threads(seed):
    dice = random.Random(seed)

    def body(context, count):
        return "\n".join(thread_statement(dice, context) for _ in range(count))

    return f"""
        #include <pawl_cmsis.h>
        {SHARED}
        volatile unsigned *lent;
        static pawl_mutex lock;
        static pawl_semaphore go;
        static PAWL_THREAD(512) equal, woken;
        void handler(void) {{ pawl_semaphore_release(&go, 1); }}
        void idle(void) {{}}
        void run_equal(void *unused) {{ {body(1, 2)} }}
        void run_woken(void *unused) {{ PAWL_BLOCK(pawl_semaphore_acquire(&go, 1)); {body(2, 1)} }}
        int main(void)
        {{
            volatile unsigned local = 0;
            lent = &local;
            pawl_irq_attach(0, idle, 1);
            pawl_irq_attach(1, idle, 1);
            pawl_thread_set_priority(2);
            pawl_thread_start(&woken, run_woken, NULL, {dice.choice([1, 2, 3, 3])});
            pawl_thread_start(&equal, run_equal, NULL, 2);
            {"arm(2, handler, 1, 1);" if seed % 2 else "handler();"}
            {body(0, 2)}
            local++;
            pawl_run();
            seen[3] = local;
            TELL(all);
        }}
    """


@pytest.mark.parametrize("seed", [0, 2, 3, 4, 6, 7])
def test_nor_do_they_among_threads(pawl, seed):
    # The scheduler's code has so many steps that two interruptions are all that can be run in full.
    search = (program(pawl, generate_threads(seed)), "--interruptions=2", "--preemptions=2")
    expected = outcomes(pawl, *search, "--no-reductions")
    assert expected
    assert outcomes(pawl, *search) == expected
    assert outcomes(pawl, *search, "--jobs=2") == expected
    assert set.union(*(outcomes(pawl, *search, f"--shard={i}/3") for i in (1, 2, 3))) == expected
    if seed % 4 == 0:
        assert triples(pawl, *search) == triples(pawl, *search, "--no-reductions")


WIDE = """
    static volatile unsigned n, trail;
    static void handler(void) { trail = trail * 64 + n + 1; }
    int main(void)
    {
        arm(0, handler, 1, 3);
        for (unsigned i = 1; i < 30; i++) n = i;
        pawl_critical_enter();
        TELL(trail);
    }
"""


def test_workers_and_shards_divide_the_schedules_and_miss_none(pawl):
    firmware = program(pawl, TELL + WIDE)
    # Up to three firings, in order, each at one of 30 values: 33 choose 3.
    count = 33 * 32 * 31 // 6
    assert len(outcomes(pawl, firmware)) == count
    assert len(outcomes(pawl, firmware, "--jobs=3")) == count
    halves = [outcomes(pawl, firmware, f"--shard={i}/2", "--jobs=2") for i in (0, 1)]
    assert len(halves[0] | halves[1]) == count
    assert max(map(len, halves)) < 0.8 * count


def task_statement(dice, context):
    own = [
        f"PAWL_AWAIT(pawl_sleep(pawl_us({dice.choice([300, 700, 5000])})));",
        "PAWL_AWAIT(pawl_yield());",
        f"seen[{context}] = seen[{context}] * 5 + pawl_semaphore_try_acquire(&go, 1);",
        "pawl_gpio_toggle(led);",
    ]
    return dice.choice([*own, *(f"{{ {plain_statement(dice, context)} }}" for _ in range(4))])


def plain_statement(dice, context):
    one, other = dice.choice(VARIABLES), dice.choice(VARIABLES)
    inner = dice.choice(
        [f"{one} = {other} + {context + 1};", f"{one}++;", f"seen[{context}] += 3 * {one} + 1;"]
    )
    masked = f"uint32_t s = pawl_critical_enter(); {inner} pawl_critical_exit(s);"
    return dice.choice([inner, inner, masked])


def generate_tasks(seed):
    """Handlers that wake a task, read a pin or touch only variables, among tasks with timers."""
    dice = random.Random(seed)

    def body(context):
        return "\n".join(task_statement(dice, context) for _ in range(3))

    effect = dice.choice(["", "pawl_semaphore_release(&go, 1);", "c += pawl_port_gpio_read(2);"])
    return f"""
        #include <pawl/port/port.h>
        {SHARED}
        static pawl_semaphore go;
        static pawl_output led;
        PAWL_INTERRUPT_EXECUTOR(urgent);
        static void handler(void) {{ {{ {plain_statement(dice, 3)} }} {effect} }}
        PAWL_TASK(one, {{}}) {{ {body(0)} }} PAWL_END
        PAWL_TASK(two, {{}}) {{ {body(1)} }} PAWL_END
        int main(void)
        {{
            led = pawl_gpio_output(2, false);
            pawl_executor_start(urgent, 1, 1);
            {"pawl_spawn_on(urgent, " if seed % 3 == 0 else "pawl_spawn("}two, 1);
            pawl_spawn(one, 1);
            arm(0, handler, 2, 2);
            pawl_run();
            pawl_critical_enter();
            TELL(all);
        }}
    """


@pytest.mark.parametrize("seed", range(8))
def test_nor_among_tasks_where_moves_commute(pawl, seed):
    search = (program(pawl, generate_tasks(seed)), "--interruptions=2", "--effort=0")
    expected = outcomes(pawl, *search, "--no-reductions")
    assert expected
    assert outcomes(pawl, *search) == expected


def generate_endless(seed):
    """Two periodic tasks that count in small circles. The handler tells what it finds."""
    dice = random.Random(seed)

    def task(name, variable):
        period = f"pawl_ms({dice.choice([10, 20, 30, 50])})"
        wait = dice.choice([f"pawl_sleep({period})", "pawl_ticker_next(&self->ticker)"])
        start = f"self->ticker = pawl_ticker_every({period});" * ("ticker" in wait)
        return f"""PAWL_TASK({name}, {{ pawl_ticker ticker; }})
            {{
                {start}
                for (;;) {{
                    PAWL_AWAIT({wait});
                    {variable} = ({variable} + 1) % {dice.randrange(2, 6)};
                }}
            }}
            PAWL_END"""

    return f"""{SHARED} {task("one", "a")} {task("two", "b")}
        static void handler(void) {{ TELL(all); }}
        int main(void)
        {{ pawl_spawn(one, 1); pawl_spawn(two, 1); arm(0, handler, 1, 1); pawl_run(); }}
    """


@pytest.mark.parametrize("seed", range(4))
def test_merging_times_loses_no_outcome(pawl, seed):
    firmware = program(pawl, generate_endless(seed))
    # With no stall they do not drift, and no two circles take longer than 3 s to meet again.
    search = (firmware, "--stall=0")
    assert explore(pawl, *search, "--as-shipped")["result"] == "exhausted"
    assert outcomes(pawl, *search) == outcomes(pawl, *search, "--until=3100ms")
