"""Races and hangs that depend on how timers lie against each other."""

import dataclasses

import pytest

from exploring import LITTLE_EFFORT, explore, finds, is_bounded, outcome, program

HEARTBEAT = """
    PAWL_TASK(heartbeat, { unsigned beats; })
    {
        for (;; self->beats++) PAWL_AWAIT(pawl_sleep(pawl_ms(1)));
    }
    PAWL_END
"""

CONTROL = """
    PAWL_INTERRUPT_EXECUTOR(urgent);
    static volatile int low, high;
    PAWL_TASK(control, { pawl_ticker ticker; })
    {
        self->ticker = pawl_ticker_every(pawl_ms(10));
        for (;;) {
            PAWL_AWAIT(pawl_ticker_next(&self->ticker));
            PAWL_ASSERT(low == high);
        }
    }
    PAWL_END
    PAWL_TASK(tune, { pawl_input pin; pawl_ticker ticker; })
    {
        self->pin = pawl_gpio_input(16, PAWL_PULL_UP);
        PAWL_AWAIT(pawl_sleep(pawl_ms(5)));
        self->ticker = pawl_ticker_every(pawl_ms(20));
        for (;;) {
            WAIT;
            const uint32_t state = FIXED ? pawl_critical_enter() : 0;
            low = !low;
            high = low;
            pawl_critical_exit(state);
        }
    }
    PAWL_END
    int main(void)
    {
        pawl_executor_start(urgent, 1, 3);
        pawl_spawn_on(urgent, control, 1);
        pawl_spawn(tune, 1);
        pawl_run();
    }
"""
EDGE = "PAWL_AWAIT(pawl_gpio_wait_edge(self->pin, PAWL_FALLING))"


def replays(pawl, finding, *arguments):
    again = finds(pawl, *arguments, "--token", finding["token"], command="replay")
    return (again["story"], again["interruptions"]) == (finding["story"], finding["interruptions"])


@pytest.mark.parametrize("wait", [EDGE, f"{EDGE};\nPAWL_AWAIT(pawl_sleep(pawl_ms(15)))"])
def test_an_urgent_timer_preempts_what_a_stimulus_sets_off(pawl, wait):
    steps = ["delay: 27ms", "set-pin: {pin: 16, value: 0}", "delay: 40ms"]
    test = pawl.scenario(program(pawl, CONTROL.replace("WAIT;", f"{wait};")), steps)
    assert "low == high" in finds(pawl, test, "-DFIXED=0")["message"]
    assert outcome(pawl, test, "-DFIXED=1") == "exhausted"


def test_a_relative_sleep_drifts_into_a_ticker(pawl):
    firmware = program(pawl, CONTROL.replace("WAIT;", "PAWL_AWAIT(pawl_sleep(pawl_ms(20)));"))
    finding = finds(pawl, firmware, "-DFIXED=0")
    assert "each sleep ends a little late" in "".join(finding["story"])
    assert replays(pawl, finding, firmware, "-DFIXED=0")
    is_bounded(pawl, firmware, "-DFIXED=1")


def test_two_tickers_keep_their_distance(pawl):
    source = CONTROL.replace("WAIT;", "PAWL_AWAIT(pawl_ticker_next(&self->ticker));")
    assert outcome(pawl, program(pawl, source), "-DFIXED=0") == "exhausted"


def test_a_firing_that_sets_timers_comes_in_the_middle_of_a_sleep(pawl):
    source = """
        static PAWL_SIGNAL(bool) request;
        static bool is_open;
        static void on_request(void) { pawl_signal_set(&request, true); }
        PAWL_TASK(valve, {})
        {
            PAWL_AWAIT(pawl_signal_wait(&request, NULL));
            PAWL_AWAIT(pawl_sleep(pawl_ms(30)));
            is_open = true;
            PAWL_AWAIT(pawl_sleep(pawl_ms(3)));
            is_open = false;
        }
        PAWL_END
        int main(void)
        {
            arm(0, on_request, 1, 1);
            pawl_spawn(valve, 1);
            for (;;) {
                PAWL_BLOCK(pawl_sleep(pawl_ms(100)));
                PAWL_ASSERT(!is_open);
            }
        }"""
    assert outcome(pawl, program(pawl, source)) == "assert"


def test_a_job_that_seldom_runs_is_met_behind_a_fast_tick(pawl):
    source = """
        static volatile unsigned pulses, seen, total;
        static void on_pulse(void) { pulses++; seen++; }
        int main(void)
        {
            arm(0, on_pulse, 1, 1);
            pawl_spawn(heartbeat, 1);
            for (;;) {
                PAWL_BLOCK(pawl_sleep(pawl_seconds(10)));
                total += pulses;
                pulses = 0;
                const uint32_t state = pawl_critical_enter();
                PAWL_ASSERT(total + pulses == seen);
                pawl_critical_exit(state);
            }
        }"""
    assert "at 10 s" in finds(pawl, program(pawl, HEARTBEAT + source), "--effort=30")["message"]


def test_a_wide_horizon_needs_no_large_stack(pawl):
    source = """
        static volatile unsigned pulses, uptime;
        static void on_pulse(void) { pulses++; }
        int main(void)
        {
            arm(0, on_pulse, 1, 1);
            for (;; uptime++) PAWL_BLOCK(pawl_sleep(pawl_ms(100)));
        }"""
    cramped = pawl.script("cramped", f'ulimit -S -s 256; exec "{pawl.program}" "$@"')
    search = (program(pawl, source), "--patience=400", "--effort=0", "--as-shipped", "--jobs=1")
    is_bounded(pawl, *search, "--interruptions=0")  # The compiler needs more.
    is_bounded(dataclasses.replace(pawl, program=cramped), *search)


def test_a_firing_that_the_horizon_hastens_is_an_interruption(pawl):
    source = """
        static volatile unsigned firings;
        static void handler(void) { firings++; }
        int main(void)
        {
            arm(0, handler, 1, 2);
            for (;;) {
                PAWL_BLOCK(pawl_sleep(pawl_ms(1)));
                PAWL_ASSERT(!firings);
            }
        }"""
    finding = finds(pawl, program(pawl, source))
    assert finding["interruptions"] == 1
    assert replays(pawl, finding, "firmware.c")


def test_many_ranges_of_delays_are_bounded_by_effort(pawl):
    firmware = program(pawl, HEARTBEAT + "int main(void) { pawl_spawn(heartbeat, 1); pawl_run(); }")
    rounds = "[delay: {min: 1ms, max: 4ms}, set-pin: {pin: 16, value: 0}]"
    test = pawl.scenario(firmware, [f"repeat: {{times: 20, steps: {rounds}}}"])
    assert "all ranges of delays but" in "".join(is_bounded(pawl, test, "--on-time")["bounds"])


# ---- Hangs ----

SUPERVISED = """
    static PAWL_SIGNAL(bool) done;
    static volatile bool is_armed, has_ended;
    static void on_button(void) { if (is_armed) pawl_signal_set(&done, true); }
    PAWL_TASK(pairing, {})
    {
        is_armed = true;
        PAWL_AWAIT(pawl_signal_wait(&done, NULL));
        has_ended = true;
    }
    PAWL_END
    int main(void)
    {
        arm(0, on_button, 1, 1);
        pawl_spawn(heartbeat, 1);
        pawl_spawn(pairing, 1);
        PAWL_BLOCK(pawl_sleep(pawl_seconds(3600)));
        if (GIVES_UP) pawl_signal_set(&done, false);
        pawl_run();
    }
"""


def test_a_wait_that_a_far_timer_ends_is_no_hang(pawl):
    firmware = program(pawl, HEARTBEAT + SUPERVISED + "PAWL_TEST_EVENTUALLY(has_ended);")
    is_bounded(pawl, firmware, "-DGIVES_UP=1", "--as-shipped")
    finding = finds(pawl, firmware, "-DGIVES_UP=0")
    assert (finding["kind"], "--patience" in finding["report"]) == ("deadlock", True)


def test_a_job_that_is_started_again_and_again_can_hang(pawl):
    source = """
        static volatile bool is_done, is_waiting;
        static PAWL_SIGNAL(bool) wake;
        static void on_done(void) { is_done = true; if (is_waiting) pawl_signal_set(&wake, true); }
        PAWL_TASK(job, {})
        {
            is_waiting = FIXED;
            if (!is_done) {
                is_waiting = true;
                PAWL_AWAIT(pawl_signal_wait(&wake, NULL));
            }
        }
        PAWL_END
        int main(void)
        {
            arm(0, on_done, 1, 1);
            for (;;) {
                if (pawl_try_spawn(job, 1)) {}
                PAWL_BLOCK(pawl_sleep(pawl_seconds(1)));
            }
        }"""
    assert outcome(pawl, program(pawl, source), "-DFIXED=0") == "deadlock"
    assert explore(pawl, "firmware.c", "-DFIXED=1", LITTLE_EFFORT)["findings"] == []


LOST_FLAG = """
    static volatile bool is_done, is_buzzing;
    static void on_done(void) { is_done = true; }
    PAWL_TASK(buzzer, {})
    {
        arm(0, on_done, 1, 1);
        if (!FIXED) is_done = false;
        while (!is_done) {
            is_buzzing = true;
            PAWL_AWAIT(pawl_sleep(pawl_ms(1)));
            is_buzzing = false;
            PAWL_AWAIT(pawl_sleep(pawl_ms(100)));
        }
    }
    PAWL_END
    int main(void) { pawl_spawn(heartbeat, 1); pawl_spawn(buzzer, 1); pawl_run(); }
"""


def test_a_task_that_polls_for_good_is_listed(pawl):
    report = explore(pawl, program(pawl, HEARTBEAT + LOST_FLAG), "-DFIXED=0", LITTLE_EFFORT)
    assert report["waits"] == ["In some schedules `buzzer` ends; in others it keeps running."]


def test_a_condition_must_stay_true(pawl):
    firmware = program(pawl, HEARTBEAT + LOST_FLAG + "PAWL_TEST_EVENTUALLY(!is_buzzing);")
    finding = finds(pawl, firmware, "-DFIXED=0")
    assert "!is_buzzing, eventually" in finding["message"]
    assert replays(pawl, finding, firmware, "-DFIXED=0")
    is_bounded(pawl, firmware, "-DFIXED=1")
