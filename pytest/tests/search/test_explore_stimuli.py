"""A scenario's stimuli land anywhere, and a delay may be a range."""

import random

import pytest

from exploring import exhausts, explore, finds, outcome, program
from support import ROOT

PRESS = "set-pin: {pin: 16, value: 0}"
RELEASE = "set-pin: {pin: 16, value: 1}"

TAKES = {
    "racy": "n = presses; presses = 0;",
    "right": "n = __atomic_exchange_n(&presses, 0, __ATOMIC_RELAXED);",
}


def counter(pawl, take, period_ms=10, handler="presses++;", after=""):
    return program(
        pawl,
        f"""
        static volatile unsigned presses, is_inside;
        static unsigned total;
        static void on_button(void) {{ {handler} }}
        PAWL_TASK(report, {{}})
        {{
            for (;;) {{
                PAWL_AWAIT(pawl_sleep(pawl_ms({period_ms})));
                {{ unsigned n; {take} if (n) printf("total %u\\n", total += n); }}
                {after}
            }}
        }}
        PAWL_END
        int main(void)
        {{
            pawl_irq_attach(0, on_button, 1);
            pawl_irq_enable(0);
            pawl_gpio_route(pawl_gpio_input(16, PAWL_PULL_UP), PAWL_FALLING, 0);
            pawl_spawn(report, 1);
            pawl_run();
        }}""",
    )


def total(count, timeout="50ms"):
    return f'wait-serial: {{text: "total {count}\\n", timeout: {timeout}}}'


@pytest.mark.parametrize("target", ["m33", "pico2-model"])
@pytest.mark.parametrize("delay", ["5ms", "15ms"])
def test_a_press_meets_the_code_that_it_races_with(pawl, target, delay):
    steps = [f"delay: {delay}", PRESS, total(1)]
    test = pawl.scenario(counter(pawl, TAKES["racy"]), steps)
    finding = finds(pawl, test, f"--target={target}")
    assert (finding["kind"], finding["file"], finding["interruptions"]) == ("assert", test, 1)
    assert f"the stimulus that is due at {delay[:-2]} ms arrives while" in finding["report"]
    assert "--on-time" in finding["report"]
    again = finds(pawl, test, "--token", finding["token"], command="replay")
    assert again["story"] == finding["story"]
    exhausts(pawl, test, "--on-time", f"--target={target}")
    exhausts(pawl, pawl.scenario(counter(pawl, TAKES["right"]), steps), f"--target={target}")


def test_a_press_waits_for_code_that_runs_only_after_the_scenario(pawl):
    inside = "is_inside = 1; is_inside = 0;"
    firmware = counter(pawl, TAKES["right"], 2000, "PAWL_ASSERT(!is_inside);", inside)
    assert "At 2 s:" in finds(pawl, pawl.scenario(firmware, ["delay: 1ms", PRESS]))["story"]


def test_a_lost_press_shows_only_at_the_end(pawl):
    presses = ["delay: 503ms", PRESS, "delay: 20ms", RELEASE] * 4
    test = pawl.scenario(counter(pawl, TAKES["racy"]), [*presses, total(4)])
    assert finds(pawl, test)["kind"] == "assert"


def test_a_step_that_only_minds_the_time_is_no_race(pawl):
    """The total comes at 10 ms, which a press that is moved far cannot keep."""
    firmware = counter(pawl, TAKES["right"], after="PAWL_AWAIT(pawl_sleep(pawl_ms(100)));")
    exhausts(pawl, pawl.scenario(firmware, ["delay: 5ms", PRESS, total(1, "6ms")]))


def test_the_firmwares_own_failure_counts_wherever_the_press_is(pawl):
    firmware = counter(pawl, TAKES["right"], handler="PAWL_ASSERT(pawl_now().us >= 10000);")
    test = pawl.scenario(firmware, ["delay: 25ms", PRESS])
    assert finds(pawl, test)["file"] == "firmware.c"


def test_a_pin_that_changes_direction_is_not_shorted_by_the_search(pawl):
    source = """int main(void)
        {
            pawl_port_gpio_output(16, true);
            PAWL_BLOCK(pawl_sleep(pawl_ms(1)));
            pawl_port_gpio_input(16, PAWL_PULL_UP);
            for (;;) PAWL_BLOCK(pawl_sleep(pawl_ms(1)));
        }"""
    firmware = program(pawl, "#include <pawl/port/port.h>\n" + source)
    exhausts(pawl, pawl.scenario(firmware, ["delay: 3500us", PRESS]))


def test_a_press_comes_so_that_its_debounce_ends_in_running_code(pawl):
    source = """
        PAWL_INTERRUPT_EXECUTOR(urgent);
        static volatile int is_inside;
        PAWL_TASK(debounce, { pawl_input pin; })
        {
            PAWL_AWAIT(pawl_gpio_wait_level(self->pin, false));
            PAWL_AWAIT(pawl_sleep(pawl_ms(30)));
            PAWL_ASSERT(!is_inside);
        }
        PAWL_END
        int main(void)
        {
            pawl_executor_start(urgent, 1, 1);
            pawl_spawn_on(urgent, debounce, 1, .pin = pawl_gpio_input(16, PAWL_PULL_UP));
            for (;;) {
                PAWL_BLOCK(pawl_sleep(pawl_ms(700)));
                is_inside = 1;
                is_inside = 0;
            }
        }"""
    test = pawl.scenario(program(pawl, source), ["delay: 100ms", PRESS, "delay: 1s"])
    finding = finds(pawl, test)
    assert finding["file"] == "firmware.c"
    assert finds(pawl, test, "--token", finding["token"], command="replay")["kind"] == "assert"


# ---- Ranges ----


def ranged(least, most):
    return f"delay: {{min: {least}, max: {most}}}"


@pytest.mark.parametrize(
    ("least", "most", "expected"),
    [("5ms", "9ms", "exhausted"), ("5ms", "15ms", "assert"), ("3ms", "9ms", "assert")],
)
def test_every_step_counts_anywhere_in_a_range(pawl, least, most, expected):
    """The total comes at 10 ms or at 20."""
    steps = [ranged(least, most), PRESS, total(1, "5500us")]
    assert outcome(pawl, pawl.scenario(counter(pawl, TAKES["right"]), steps)) == expected


def test_a_range_holds_moments_at_which_nothing_runs(pawl):
    handler = "PAWL_ASSERT(pawl_now().us < 6100 || pawl_now().us > 6200);"
    test = pawl.scenario(
        counter(pawl, TAKES["right"], handler=handler), [ranged("1ms", "9ms"), PRESS]
    )
    finding = finds(pawl, test, "--on-time")
    assert "the range of delays ends" in finding["report"]
    assert finds(pawl, test, "--token", finding["token"], command="replay")["kind"] == "assert"


def test_a_plain_run_picks_from_a_range_by_its_seed(pawl, target):
    test = pawl.scenario(counter(pawl, TAKES["right"]), [ranged("20ms", "40ms")])
    times = [pawl.passes(test, "--target", target, f"--seed={it}")["time_us"] for it in (1, 2, 1)]
    assert abs(times[0] - times[2]) < 100 < abs(times[0] - times[1])
    assert all(20_000 <= time <= 41_000 for time in times)


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (ranged("2ms", "1ms"), "`max` is less than its `min`"),
        ("delay: {min: 1ms}", "`max`"),
        ("delay: {min: 1ms, mx: 2ms}", "unknown key"),
        (ranged("1", "2ms"), "unit"),
    ],
)
def test_a_bad_range_is_refused(pawl, step, cause):
    message = pawl.refuses(pawl.scenario(counter(pawl, TAKES["right"]), [step]))
    assert "test.yaml:3:" in message
    assert cause in message


# ---- The sweep leaves out no race ----


def generate(seed):
    """Two periodic tasks, of which one takes the presses in some way that may be racy."""
    dice = random.Random(seed)
    atomic = ("const uint32_t s = pawl_critical_enter();", "pawl_critical_exit(s);")
    enter, leave = dice.choice([atomic, ("", ""), ("", "")])
    take = dice.choice(
        [
            "n = presses; presses = 0;",
            "n = presses; presses -= n;",
            "if (presses) { n = 1; presses--; }",
            "n = presses - taken; taken += n;",
            "if (presses != taken) { n = 1; taken = presses; }",
        ]
    )
    source = f"""
        static volatile unsigned presses, taken, other;
        static unsigned total;
        static void on_button(void) {{ presses++; {dice.choice(["", "other++;"])} }}
        PAWL_TASK(report, {{ unsigned turn; }})
        {{
            for (;;) {{
                PAWL_AWAIT(pawl_sleep(pawl_ms({dice.randrange(2, 6)})));
                if (++self->turn % {dice.randrange(1, 4)} == 0) {{
                    unsigned n = 0;
                    {enter} {take} {leave}
                    if (n) printf("total %u\\n", total += n);
                }}
            }}
        }}
        PAWL_END
        int main(void)
        {{
            pawl_irq_attach(0, on_button, 1);
            pawl_irq_enable(0);
            pawl_gpio_route(pawl_gpio_input(16, PAWL_PULL_UP), PAWL_FALLING, 0);
            pawl_spawn(report, 1);
            for (;;) {{ PAWL_BLOCK(pawl_sleep(pawl_ms({dice.randrange(3, 9)}))); other = 0; }}
        }}"""
    gaps = [f"delay: {dice.randrange(200, 9000)}us" for _ in range(3)]
    return source, [gaps[0], PRESS, gaps[1], RELEASE, gaps[2], PRESS, total(2, "40ms")]


@pytest.mark.parametrize(("seed", "is_racy"), [(3, 1), (7, 1), (18, 0), (19, 1), (24, 0), (29, 1)])
def test_the_sweep_finds_what_landing_everywhere_finds(pawl, seed, is_racy):
    source, steps = generate(seed)
    search = (pawl.scenario(program(pawl, source), steps), "--as-shipped", "--interruptions=1")
    assert len(explore(pawl, *search, "--no-reductions")["findings"]) == is_racy
    assert len(explore(pawl, *search, "--effort=0")["findings"]) == is_racy


@pytest.mark.parametrize(("name", "bug"), [("controller", 1), ("controller", 2), ("gateway", 2)])
def test_a_race_among_a_dozen_tasks(pawl, name, bug):
    finding = finds(
        pawl, ROOT / f"tools/benchmark/workloads/{name}.yaml", f"-DBUG={bug}", "--jobs=1"
    )
    assert finding["interruptions"] == 1


@pytest.mark.parametrize(("masks", "result"), [(0, "deadline"), (1, "exhausted")])
def test_a_stimulus_comes_in_the_code_that_the_last_one_sets_off(pawl, masks, result):
    source = f"""
        static volatile bool has_changed;
        static void note(void) {{ has_changed = true; }}
        int main(void)
        {{
            const pawl_input key = pawl_gpio_input(16, PAWL_PULL_UP);
            const pawl_output lamp = pawl_gpio_output(25, true);
            pawl_irq_attach(0, note, 1);
            pawl_gpio_route(key, PAWL_ANY_EDGE, 0);
            for (pawl_irq_enable(0);; pawl_gpio_write(lamp, pawl_gpio_read(key))) {{
                const uint32_t state = {masks} ? pawl_critical_enter() : 0;
                if (!has_changed) {{ pawl_wait_for_interrupt(); }}
                {masks} ? pawl_critical_exit(state) : (void)0;
                has_changed = false;
            }}
        }}"""
    steps = ["delay: 10ms", PRESS, "delay: 10ms", "set-pin: {pin: 16, value: 1}"]
    steps += ["wait-pin: {pin: 25, value: 1, timeout: 1ms}"]
    assert outcome(pawl, pawl.scenario(program(pawl, source), steps)) == result
