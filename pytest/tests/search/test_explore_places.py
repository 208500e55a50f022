"""Where a finding says that things happen, and what it leaves out."""

import re

import pytest

from exploring import explore, finds, program


def at(pawl, mark):
    return f"firmware.c:{pawl.line_of('firmware.c', mark)}"


BLIND_WHILE_BUSY = """
    static volatile int chatter, echo;
    static void listen(void) { echo = chatter; }
    PAWL_TASK(guard, { pawl_input door; })
    {
        PAWL_AWAIT(pawl_gpio_wait_level(self->door, true));
        puts("open");
    }
    PAWL_END
    PAWL_TASK(audit, {})
    {
        for (; chatter < 5; chatter++) {
            pawl_irq_pend(0);
            PAWL_AWAIT(pawl_sleep(pawl_ms(4))); /* SLEEP */
        }
        pawl_work(pawl_ms(10)); /* WORK */
    }
    PAWL_END
    int main(void)
    {
        arm(0, listen, 1, 0);
        pawl_spawn(guard, 2, pawl_gpio_input(3, PAWL_PULL_DOWN));
        pawl_spawn(audit, 1);
        pawl_run(); /* RUN */
    }
"""


def test_a_story_marks_the_delay_that_was_chosen_and_names_the_tasks_own_lines(pawl):
    steps = ["delay: {min: 10ms, max: 40ms}", "set-pin: {pin: 3, value: 1}"]
    steps += ["wait-serial: {text: open, timeout: 2ms}"]
    finding = finds(pawl, pawl.scenario(program(pawl, BLIND_WHILE_BUSY), steps))
    story = "\n".join(finding["story"])
    (marked,) = re.findall("^> (.*)", finding["report"], re.M)
    assert re.match(r"the range of delays ends after 2[\d.]+ ms, while `audit` is at", marked)
    assert f"`audit` is busy for 10 ms at {at(pawl, 'WORK')}" in story
    assert at(pawl, "RUN") not in story


def test_a_range_that_runs_out_is_told_and_what_has_no_bearing_is_not(pawl):
    steps = ["delay: {min: 50ms, max: 60ms}", "expect-pin: {pin: 3, value: 1}"]
    chat = "chatter++; pawl_irq_pend(0);" * 8
    firmware = program(pawl, BLIND_WHILE_BUSY.replace("pawl_run();", f"{chat} pawl_run();"))
    story = "\n".join(finds(pawl, pawl.scenario(firmware, steps))["story"])
    assert "the range of delays ends after 60 ms" in story
    assert "chatter" not in story


STARVES = """
    PAWL_TASK(health, { pawl_watchdog *dog; })
    {
        pawl_watchdog_feed(self->dog); /* FEED */
        pawl_work(pawl_ms(BUSY_MS)); /* WORK */
        PAWL_AWAIT(pawl_sleep(pawl_ms(50)));
    }
    PAWL_END
    int main(void)
    {
        pawl_spawn(health, 1, pawl_watchdog_start(pawl_ms(10)));
        pawl_run();
    }
"""


@pytest.mark.parametrize(("busy_ms", "mark"), [(0, "FEED"), (20, "WORK")])
def test_a_watchdogs_crash_is_placed_in_the_task(pawl, target, busy_ms, mark):
    failure = pawl.fails(program(pawl, STARVES), f"-DBUSY_MS={busy_ms}", "--target", target)
    assert failure["line"] == pawl.line_of("firmware.c", mark)
    assert f"it was last fed at {at(pawl, 'FEED')}" in failure["report"]


def test_the_condition_of_a_wait_is_no_likely_bug(pawl):
    source = """
        static pawl_waker arrived;
        static volatile int pending, total;
        static void count(void) { pending++; total++; pawl_waker_wake(&arrived); }
        PAWL_TASK(taker, {})
        {
            PAWL_AWAIT_UNTIL(&arrived, pending != 0);
            total++;
        }
        PAWL_END
        int main(void) { arm(0, count, 1, 2); pawl_spawn(taker, 1); pawl_run(); }
    """
    findings = explore(pawl, program(pawl, source), "--atomicity")["findings"]
    kinds = {(re.search("`(.*?)`", it["message"])[1], "harmless" in it) for it in findings}
    assert kinds == {("pending", True), ("total", False)}


def test_shards_find_a_hang_though_the_task_ends_only_in_another_shard(pawl):
    source = """
        static pawl_semaphore go;
        PAWL_TASK(job, {}) { PAWL_AWAIT(pawl_semaphore_acquire(&go, 1)); } PAWL_END
        PAWL_TASK(beat, {}) { for (;;) { PAWL_AWAIT(pawl_sleep(pawl_ms(100))); } } PAWL_END
        int main(void)
        {
            const unsigned choice = pawl_test_choose(40);
            if (choice == 1 || choice == 2) { pawl_spawn(job, 1); }
            if (choice == 1) { pawl_semaphore_release(&go, 1); }
            pawl_spawn(beat, 1);
            pawl_run();
        }
    """
    firmware = program(pawl, source)
    reports = [explore(pawl, firmware, f"--shard={it}/2", "--as-shipped") for it in (1, 2)]
    assert "deadlock" in [found["kind"] for it in reports for found in it["findings"]]


def test_a_long_story_keeps_the_interruption_in_its_middle(pawl):
    source = """
        static volatile int is_inside, has_met;
        static volatile int odd, even;
        #define TEN(code) code code code code code code code code code code
        static void tick(void) { TEN(TEN(odd = 1; even = 1;)) }
        static void meet(void) { has_met = is_inside; }
        static void chatter(void)
        {
            for (int i = 0; i < 100; i++) { odd = even = 0; pawl_irq_pend(1); }
        }
        int main(void)
        {
            arm(1, tick, 1, 0);
            chatter();
            arm(0, meet, 1, 1);
            is_inside = 1;
            is_inside = 0; /* INSIDE */
            pawl_irq_disable(0);
            chatter();
            PAWL_ASSERT(!has_met);
        }"""
    report = finds(pawl, program(pawl, source), "--as-shipped")["report"]
    assert f"> `meet` interrupts `main` at {at(pawl, 'INSIDE')}" in report


def test_several_searches_end_with_their_totals(pawl):
    firmware = pawl.source("int main(void) { pawl_gpio_output(25, true); }")
    names = [
        pawl.scenario(firmware, [f"expect-pin: {{pin: 25, value: {level}}}"], f"{level}.yaml")
        for level in (0, 1)
    ]
    run = pawl("explore", *names, "missing.yaml", "--as-shipped")
    assert run.stdout.endswith("\n1 passed, 1 failed, 1 could not run\n")
