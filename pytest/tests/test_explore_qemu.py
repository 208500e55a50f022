"""`pawl explore --target qemu` lands interrupts between the instructions of real Thumb code."""

import re

import pytest

from exploring import LEVEL, duel, exhausts, explore, finds, program

QEMU = "--target=qemu"
MASKED = "const uint32_t state = pawl_critical_enter(); {} pawl_critical_exit(state);"


def counter(pawl, increment="count++;"):
    return duel(
        pawl,
        "static volatile unsigned count, fired;",
        "count++; fired = 1;",
        f"{increment}\nwhile (!fired) {{}}\nPAWL_ASSERT(count == 2);",
    )


def test_a_lost_update_is_found_and_placed(pawl):
    source = counter(pawl, "count++; /* here */")
    finding = finds(pawl, QEMU, source)
    assert finding["kind"] == "assert"
    (landing,) = finding["story"]
    assert f"line 0 was pended in `main` at {source}:{pawl.line_of(source, 'here')}" in landing


def test_its_fix_is_exhausted_with_the_bounds_stated(pawl):
    report = exhausts(pawl, QEMU, counter(pawl, MASKED.format("count++;")))
    assert any("each instruction" in bound for bound in report["bounds"])


@pytest.mark.parametrize("moment", range(7))
def test_an_interrupt_lands_between_any_two_instructions(pawl, moment):
    source = duel(
        pawl,
        "static volatile unsigned mark = 99, fired;",
        f"PAWL_ASSERT(mark != {moment}); fired = 1;",
        """register unsigned a __asm__("r0") = 0, b __asm__("r1") = 1, c __asm__("r2") = 2,
               d __asm__("r3") = 3, e __asm__("r4") = 4, f __asm__("r5") = 5, g __asm__("r6") = 6;
           __asm__ volatile(".irp r, %1, %2, %3, %4, %5, %6, %7, %8 \\n str \\\\r, [%0] \\n .endr"
               :: "r"(&mark), "r"(a), "r"(b), "r"(c), "r"(d), "r"(e), "r"(f), "r"(g),
                  "r"(99) : "memory");
           while (!fired) {}""",
    )
    assert finds(pawl, QEMU, source)["kind"] == "assert"


def test_a_race_inside_one_c_access_is_found(pawl):
    source = duel(
        pawl,
        "static volatile struct { uint32_t low, high; } wide; static volatile unsigned fired;",
        "PAWL_ASSERT(wide.low == wide.high); fired = 1;",
        "wide.low = wide.high = 1; while (!fired) {}",
    )
    assert finds(pawl, QEMU, source)["kind"] == "assert"


def test_a_lost_wake_up_is_a_deadlock(pawl):
    sleep = MASKED.format("pawl_wait_for_interrupt();")
    source = duel(pawl, "static volatile bool ready;", "ready = 1;", f"if (!ready) {{ {sleep} }}")
    assert finds(pawl, QEMU, source)["kind"] == "deadlock"


def test_a_bug_that_needs_two_landings_is_beyond_a_bound_of_one(pawl):
    source = duel(
        pawl,
        "static volatile unsigned phase, seen;",
        "seen |= 1U << phase;",
        "phase = 1; phase = 2; phase = 3; pawl_irq_disable(0); PAWL_ASSERT(seen != 6);",
        times=2,
    )
    assert len(finds(pawl, QEMU, source)["story"]) == 2
    bounds = exhausts(pawl, QEMU, "--interruptions=1", source)["bounds"]
    assert any("1 interruption" in bound for bound in bounds)


def test_every_choice_is_taken(pawl):
    source = program(
        pawl,
        """int main(void)
        {
            const unsigned first = pawl_test_choose(3);
            const unsigned second = pawl_test_choose(4);
            PAWL_ASSERT(first != 2 || second != 3);
        }""",
    )
    story = finds(pawl, QEMU, source)["story"]
    assert story == ["choice 2 of 0 to 2 was taken", "choice 3 of 0 to 3 was taken"]


ALARM = """
    static volatile unsigned count;
    PAWL_INTERRUPT_EXECUTOR(urgent);
    PAWL_TASK(late, {})
    {
        PAWL_AWAIT(pawl_sleep(pawl_ms(1)));
        count++;
    }
    PAWL_END
    int main(void)
    {
        pawl_executor_start(urgent, 0, 1);
        pawl_spawn_on(urgent, late, 1);
        count++;
        pawl_busy_delay(pawl_ms(2));
        PAWL_ASSERT(count == 2);
    }"""


def test_the_alarm_can_ring_while_code_runs(pawl):
    source = program(pawl, ALARM)
    assert finds(pawl, QEMU, source)["story"][0].startswith("the alarm rang in `main`")


def test_a_stimulus_can_come_while_code_runs(pawl):
    steps = ["delay: 1080us", "set-pin: {pin: 3, value: 1}", "wait-serial: high"]
    test = pawl.scenario(program(pawl, LEVEL), steps)
    assert "next stimulus came" in finds(pawl, QEMU, test)["story"][0]
    assert any("stall" in bound for bound in exhausts(pawl, QEMU, "--stall=1us", test)["bounds"])


SECOND_PIN = """
    PAWL_TASK(reader, { pawl_input first, second; })
    {
        PAWL_AWAIT(pawl_gpio_wait_edge(self->first, PAWL_RISING));
        const bool before = pawl_gpio_read(self->second), after = pawl_gpio_read(self->second);
        puts(before == after ? "steady" : "torn");
    }
    PAWL_END
    int main(void)
    {
        pawl_spawn(reader, 1, .first = pawl_gpio_input(3, PAWL_PULL_DOWN),
                   .second = pawl_gpio_input(4, PAWL_PULL_DOWN));
        pawl_run();
    }"""


def test_a_stimulus_right_after_another_lands_too_and_its_timeline_is_that_run(pawl):
    steps = ["set-pin: {pin: 3, value: 1}", "set-pin: {pin: 4, value: 1}", "wait-serial: steady"]
    test = pawl.scenario(program(pawl, SECOND_PIN), steps)
    finding = finds(pawl, QEMU, "--interruptions=1", "--time=100s", test)
    assert "next stimulus came" in finding["story"][0]

    shown = pawl("replay", test, "--token", finding["token"], "--timeline").stdout
    timeline, report = (re.findall(r".* ms  (?!step).*", part) for part in shown.split("FAIL"))
    assert report[-1].endswith('"torn\\n"')
    assert timeline[-len(report) :] == report


def test_an_early_alarm_puts_the_clock_forward_to_its_time_and_no_further(pawl):
    source = program(
        pawl,
        """int main(void)
        {
            PAWL_BLOCK(pawl_sleep(pawl_ms(1)));
            PAWL_ASSERT(pawl_now().us < 2000);
        }""",
    )
    assert exhausts(pawl, QEMU, "--interruptions=1", "--time=100s", source)["schedules"] > 10


def test_each_schedule_starts_afresh(pawl):
    source = duel(
        pawl,
        "static unsigned starts, preset = 7; static volatile unsigned fired;",
        "fired = 1;",
        "PAWL_ASSERT(++starts == 1 && preset++ == 7); while (!fired) {}",
    )
    assert exhausts(pawl, QEMU, source)["schedules"] > 1


def test_a_token_repeats_its_finding(pawl):
    source = counter(pawl)
    finding = finds(pawl, QEMU, source)
    again = finds(pawl, source, "--token", finding["token"], command="replay")
    assert again == finding


def test_a_token_that_no_longer_fits_says_so(pawl):
    token = finds(pawl, QEMU, counter(pawl))["token"]
    run = pawl("replay", counter(pawl, MASKED.format("count++;")), "--token", token)
    assert run.returncode == 2
    assert "fit" in run.stderr


def test_gdb_stops_at_the_interruption(pawl):
    source = counter(pawl, "count++; /* here */")
    token = finds(pawl, QEMU, source)["token"]
    pawl.write(".gdbinit", "define hook-stop\nbacktrace\nend\n")
    run = pawl("replay", source, "--token", token, "--gdb", HOME=str(pawl.folder))
    assert run.returncode == 1
    last_stop = run.stderr.rpartition("#0  pawl_interruption")[2]
    assert f"{source}:{pawl.line_of(source, 'here')}" in last_stop


def test_one_of_the_shards_has_the_bug(pawl):
    source = counter(pawl)
    results = [explore(pawl, QEMU, f"--shard={part}/3", source)["result"] for part in (1, 2, 3)]
    assert "found" in results


def test_sampling_finds_it_alike_each_time(pawl):
    source = duel(
        pawl,
        "static volatile unsigned count, fired;",
        "count++; fired = 1;",
        "for (int i = 0; i < 500; i++) { count++; } while (!fired) {} PAWL_ASSERT(count == 501);",
    )
    first, second = (finds(pawl, QEMU, "--random", "--schedules=3000", source) for _ in range(2))
    assert first["token"] == second["token"]


def test_a_search_that_is_cut_short_does_not_pass(pawl):
    source = counter(pawl, MASKED.format("count++;"))
    assert explore(pawl, QEMU, "--schedules=3", source)["result"] == "stopped"


def test_options_for_the_simulator_alone_are_refused(pawl):
    run = pawl("explore", QEMU, "--atomicity", counter(pawl))
    assert run.returncode == 2
    assert re.search("--atomicity.*`sim`", run.stderr)
