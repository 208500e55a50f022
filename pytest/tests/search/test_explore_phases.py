"""Things that keep their distance in one run, and meet on a chip: input, edges and timers."""

from textwrap import dedent

import pytest

from exploring import LITTLE_EFFORT, PASSES, finds, outcome, program, replays

MODEM = "parts: {modem: {type: serial, tx: 8, rx: 9}}"
QUICK = [LITTLE_EFFORT, "--as-shipped"]


LINES = """
    PAWL_TASK(host, { pawl_uart *uart; char line[16]; PAWL_BRANCHES(2) race; })
    {
        for (;;) {
            PAWL_AWAIT(pawl_within(&self->race, pawl_ms(TIMEOUT_MS),
                                   pawl_uart_read_line(self->uart, self->line, 16)));
            if (!pawl_timed_out(&self->race)) {
                CHECK;
                printf("got %s", self->line);
            }
        }
    }
    PAWL_END
    int main(void)
    {
        pawl_spawn(host, 1, .uart = pawl_uart_open(8, 9, 115200));
        pawl_run();
    }"""


def in_pieces(pawl, delay):
    steps = [f"delay: {delay}", 'write-serial: {part-id: modem, text: "STA"}', "delay: 5ms"]
    steps += ['write-serial: {part-id: modem, text: "TUS\\n"}']
    steps += ['wait-serial: {text: "got STATUS\\n", timeout: 100ms}']
    return pawl.scenario(program(pawl, LINES), steps, head=MODEM)


def test_a_range_of_delays_puts_a_timeout_between_two_pieces_of_a_line(pawl):
    test = in_pieces(pawl, "{min: 0, max: 10s}")
    flags = ["-DCHECK=", "--effort=0", "--as-shipped"]
    assert '"got TUS' in finds(pawl, test, "-DTIMEOUT_MS=700", *flags)["report"]
    assert outcome(pawl, test, "-DTIMEOUT_MS=10010", *flags) in PASSES


def test_a_moved_piece_arrives_just_before_a_timeout(pawl):
    test = in_pieces(pawl, "100ms")
    check = "-DCHECK=PAWL_ASSERT(self->line[0] == 'S')"
    assert finds(pawl, test, "-DTIMEOUT_MS=700", check, *QUICK)["kind"] == "assert"


def test_a_stimulus_is_aimed_within_the_sleep_in_which_the_last_one_came(pawl):
    source = "static int turns;\n#define TIMEOUT_MS (turns++ ? 1000000000 : 15)" + LINES
    steps = ["delay: 1ms", "set-pin: {pin: 3, value: 1}", "delay: 50ms"]
    steps += ['write-serial: {part-id: modem, text: "STA"}', "delay: 1ms"]
    steps += ['write-serial: {part-id: modem, text: "TUS\\n"}', "delay: 10ms"]
    test = pawl.scenario(program(pawl, source), steps, head=MODEM)
    flags = ["-DCHECK=PAWL_ASSERT(self->line[0] == 'S' || turns > 2)"]
    assert replays(pawl, test, finds(pawl, test, *flags, *QUICK), *flags)


COUNTS = """
    static volatile unsigned pending, seen;
    static void count(void)
    {
        pending++;
        seen++;
    }
    static void take(void)
    {
        static unsigned taken;
        uint32_t state = IS_MASKED ? pawl_critical_enter() : 0;
        taken += pending;
        pending = 0;
        state = IS_MASKED ? state : pawl_critical_enter();
        PAWL_ASSERT(seen == taken + pending);
        pawl_critical_exit(state);
    }
    static void meter(void *unused)
    {
        for ((void)unused;; take()) {
            PAWL_BLOCK(pawl_sleep(pawl_ms(10)));
        }
    }
"""

BY_LINES = """
    static PAWL_THREAD(1024) thread;
    int main(void)
    {
        pawl_thread_start(&thread, meter, NULL, 1);
        pawl_thread_set_priority(2);
        pawl_uart *uart = pawl_uart_open(8, 9, 115200);
        for (char line[16];; count()) {
            PAWL_BLOCK(pawl_uart_read_line(uart, line, sizeof line));
        }
    }"""

BY_EDGES = """
    int main(void)
    {
        pawl_irq_attach(0, count, 1);
        pawl_gpio_route(pawl_gpio_input(10, PAWL_PULL_UP), PAWL_FALLING, 0);
        pawl_irq_enable(0);
        meter(NULL);
    }"""

BY_TIMER = """
    static PAWL_THREAD(1024) thread;
    int main(void)
    {
        pawl_thread_start(&thread, meter, NULL, 1);
        pawl_thread_set_priority(2);
        for (PAWL_BLOCK(pawl_sleep(pawl_ms(3)));; count()) {
            PAWL_BLOCK(pawl_sleep(pawl_ms(20)));
        }
    }"""


@pytest.mark.parametrize(
    ("main", "step", "head", "words"),
    [
        (BY_LINES, 'write-serial: {part-id: modem, text: "GO\\n"}', MODEM, "stimulus"),
        (BY_EDGES, "delay: 1ms", "parts: {fan: {type: pulses, pin: 10, rate: 50Hz}}", "of fan"),
        (BY_TIMER, "delay: 1ms", "", "the scenario is over"),
    ],
    ids=["serial part", "pulses", "drift"],
)
def test_a_count_is_lost_whatever_adds_to_it(pawl, main, step, head, words):
    test = pawl.scenario(
        program(pawl, COUNTS + main), ["delay: 2ms", step, "delay: 30ms"], head=head
    )
    finding = finds(pawl, test, "-DIS_MASKED=0", *QUICK)
    assert "seen == taken + pending" in finding["message"]
    assert any(words in line for line in finding["story"])
    assert replays(pawl, test, finding, "-DIS_MASKED=0")
    assert outcome(pawl, test, "-DIS_MASKED=1", *QUICK) in PASSES


@pytest.mark.parametrize("target", ["m33", "pico2-model"])
@pytest.mark.parametrize(
    ("main", "words"), [(BY_EDGES, "a peripheral or a part acts"), (BY_TIMER, "the alarm rings")]
)
def test_a_report_says_what_ended_a_stall(pawl, main, words, target):
    head = "parts: {fan: {type: pulses, pin: 10, rate: 50Hz}}"
    test = pawl.scenario(program(pawl, COUNTS + main), ["delay: 32ms"], head=head)
    story = finds(pawl, test, "-DIS_MASKED=0", "--stall=any", "--target", target, *QUICK)["story"]
    assert words in next(line for line in story if " passes and " in line)


def test_firmware_may_rely_on_the_rate_of_its_pulses(pawl):
    source = """
        static void measure(void)
        {
            static pawl_instant last;
            PAWL_ASSERT(!last.us || pawl_elapsed(last).us > 19000);
            last = pawl_now();
        }
        int main(void)
        {
            pawl_irq_attach(0, measure, 1);
            pawl_gpio_route(pawl_gpio_input(10, PAWL_PULL_UP), PAWL_RISING, 0);
            pawl_irq_enable(0);
            for (;;) {
                PAWL_BLOCK(pawl_sleep(pawl_ms(7)));
            }
        }"""
    head = "parts: {fan: {type: pulses, pin: 10, rate: 50Hz}}"
    test = pawl.scenario(program(pawl, source), ["delay: 100ms"], head=head)
    assert outcome(pawl, test, *QUICK) in PASSES


WHEEL = """
    #include <pawl/part.h>
    typedef struct { int32_t edges; } wheel;
    static const pawl_control controls[] = {{PAWL_FIELD(wheel, edges), .most = 1000}, {0}};
    static void start(pawl_part *part)
    {
        pawl_part_drive(part, 12, (pawl_drive)(((wheel *)part->state)->edges & 1));
        pawl_part_wake_in(part, 20000);
    }
    static void wake(pawl_part *part)
    {
        ((wheel *)part->state)->edges++;
        start(part);
    }
    PAWL_PART({.name = "wheel", .size = sizeof(wheel), .controls = controls, .start = start,
               .wake = wake});"""


def counting(pawl, source):
    steps = ["wait-serial: ten", "expect-control: {part-id: wheel, control: edges, value: 10}"]
    head = f"parts: {{wheel: {{type: {pawl.write('wheel.c', dedent(WHEEL))}}}}}"
    return pawl.scenario(program(pawl, source), steps, head=head)


@pytest.mark.parametrize("period_ms", [3, 10])
def test_a_count_of_both_edges_is_lost_and_no_two_come_at_once(pawl, period_ms):
    source = f"""
        static volatile unsigned fresh;
        static void count(void) {{ fresh++; }}
        int main(void)
        {{
            pawl_irq_attach(0, count, 1);
            pawl_gpio_route(pawl_gpio_input(12, PAWL_PULL_NONE), PAWL_ANY_EDGE, 0);
            pawl_irq_enable(0);
            for (unsigned total = 0; total < 10;) {{
                PAWL_BLOCK(pawl_sleep(pawl_ms({period_ms})));
                const uint32_t state = IS_MASKED ? pawl_critical_enter() : 0;
                total += fresh;
                fresh = 0;
                IS_MASKED ? pawl_critical_exit(state) : (void)0;
            }}
            puts("ten");
            PAWL_BLOCK(pawl_sleep(pawl_hours(1)));
        }}"""
    test = counting(pawl, source)
    assert "edges" in finds(pawl, test, "-DIS_MASKED=0", *QUICK)["report"]
    assert outcome(pawl, test, "-DIS_MASKED=1", *QUICK) in PASSES


def test_a_task_gets_to_wait_again_before_the_next_edge(pawl):
    source = """
        int main(void)
        {
            const pawl_input wheel = pawl_gpio_input(12, PAWL_PULL_NONE);
            for (unsigned total = 0; total < 10; total++) {
                PAWL_BLOCK(pawl_gpio_wait_edge(wheel, PAWL_ANY_EDGE));
            }
            puts("ten");
            PAWL_BLOCK(pawl_sleep(pawl_hours(1)));
        }"""
    assert outcome(pawl, counting(pawl, source), *QUICK) in PASSES


def test_a_line_arrives_in_the_code_behind_a_write_to_flash(pawl):
    source = """
        static PAWL_THREAD(1024) thread;
        static PAWL_SIGNAL(bool) bell;
        static volatile bool has_job, is_asleep;
        static void work(void *unused)
        {
            PAWL_BLOCK(pawl_sleep(pawl_ms(100)));
            PAWL_BLOCK(pawl_storage_write(pawl_storage_open(), 0, "job", 3));
            while (!has_job) {
                is_asleep = true;
                PAWL_BLOCK(pawl_signal_wait(&bell, NULL));
            }
            puts("done");
        }
        int main(void)
        {
            pawl_thread_start(&thread, work, NULL, 1);
            pawl_uart *uart = pawl_uart_open(8, 9, 115200);
            for (char line[8];; is_asleep ? pawl_signal_set(&bell, true) : (void)0) {
                PAWL_BLOCK(pawl_uart_read_line(uart, line, sizeof line));
                has_job = true;
            }
        }"""
    steps = ["delay: 200ms", 'write-serial: {part-id: modem, text: "GO\\n"}', "wait-serial: done"]
    test = pawl.scenario(program(pawl, source), steps, head=MODEM)
    assert "is_asleep" in finds(pawl, test, *QUICK)["report"]


def test_a_contact_bounces_no_longer_than_its_step_says(pawl):
    source = """
        PAWL_TASK(keys, { pawl_input key; unsigned presses; })
        {
            for (;;) {
                PAWL_AWAIT(pawl_gpio_wait_level(self->key, false));
                PAWL_AWAIT(pawl_sleep(pawl_ms(10)));
                if (!pawl_gpio_read(self->key)) {
                    PAWL_ASSERT(++self->presses == 1);
                    PAWL_AWAIT(pawl_gpio_wait_level(self->key, true));
                    PAWL_AWAIT(pawl_sleep(pawl_ms(30)));
                }
            }
        }
        PAWL_END
        int main(void)
        {
            pawl_spawn(keys, 1, pawl_gpio_input(16, PAWL_PULL_UP));
            pawl_run();
        }"""
    steps = ["delay: 200ms", "press: {part-id: key, for: 100ms, bounce: 2ms}", "delay: 100ms"]
    head = "parts: {key: {type: button, pin: 16}}"
    test = pawl.scenario(program(pawl, source), steps, head=head)
    assert outcome(pawl, test, *QUICK) in PASSES


def test_the_last_edge_of_a_bounce_comes_in_running_code(pawl):
    source = """
        static volatile uint32_t pressed_us;
        static volatile bool is_lit;
        static uint32_t micros(void) { return (uint32_t)pawl_now().us; }
        static void light(void) { pressed_us = micros(); is_lit = true; }
        int main(void)
        {
            const pawl_output lamp = pawl_gpio_output(25, false);
            pawl_irq_attach(0, light, 1);
            pawl_gpio_route(pawl_gpio_input(16, PAWL_PULL_UP), PAWL_FALLING, 0);
            pawl_irq_enable(0);
            for (;; pawl_gpio_write(lamp, is_lit)) {
                PAWL_BLOCK(pawl_sleep(pawl_ms(10)));
                const uint32_t now_us = micros();
                if (is_lit && now_us - pressed_us >= 300000) { is_lit = false; }
            }
        }"""
    steps = ["delay: 53ms", "press: {part-id: key, bounce: 2ms}", "delay: 30ms"]
    steps += ["expect-pin: {pin: 25, value: 1}"]
    head = "parts: {key: {type: button, pin: 16}}"
    test = pawl.scenario(program(pawl, source), steps, head=head)
    assert "pressed_us" in finds(pawl, test, *QUICK)["report"]


@pytest.mark.parametrize("rate", [25, 47, 100])
def test_no_period_of_pulses_is_shorter_than_their_rate_says(pawl, rate):
    source = f"""
        static volatile uint32_t period_us = UINT32_MAX;
        static void measure(void)
        {{
            static pawl_instant last;
            period_us = last.us ? (uint32_t)pawl_elapsed(last).us : period_us;
            last = pawl_now();
        }}
        int main(void)
        {{
            pawl_irq_attach(0, measure, 1);
            pawl_gpio_route(pawl_gpio_input(10, PAWL_PULL_UP), PAWL_FALLING, 0);
            pawl_irq_enable(0);
            for (;; PAWL_BLOCK(pawl_sleep(pawl_ms(100)))) {{
                PAWL_ASSERT(period_us > 900000 / {rate});
            }}
        }}"""
    head = f"parts: {{fan: {{type: pulses, pin: 10, rate: {rate}Hz}}}}"
    test = pawl.scenario(program(pawl, source), ["delay: 550ms"], head=head)
    assert outcome(pawl, test, *QUICK, "--uptime=1min") in PASSES


def test_pulses_of_another_phase_come_twice_in_one_long_job(pawl):
    source = """
        static volatile unsigned fresh;
        static void count(void) { fresh++; }
        int main(void)
        {
            pawl_irq_attach(0, count, 1);
            pawl_gpio_route(pawl_gpio_input(10, PAWL_PULL_UP), PAWL_RISING, 0);
            pawl_irq_enable(0);
            PAWL_BLOCK(pawl_sleep(pawl_ms(100)));
            fresh = 0;
            pawl_work(pawl_ms(12));
            PAWL_ASSERT(fresh < 2);
            pawl_run();
        }"""
    head = "parts: {fan: {type: pulses, pin: 10, rate: 100Hz}}"
    test = pawl.scenario(program(pawl, source), ["delay: 200ms"], head=head)
    finding = finds(pawl, test, *QUICK)
    assert "another phase" in finding["report"]
    assert replays(pawl, test, finding)
    assert outcome(pawl, test, "--on-time", *QUICK) in PASSES


FAN = "parts: {fan: {type: pulses, pin: 10, rate: 50Hz}}"


@pytest.mark.parametrize("target", ["m33", "pico2-model"])
def test_pulses_are_shifted_though_start_up_outlasts_their_first_edge(pawl, target):
    main = BY_EDGES.replace("{", "{ PAWL_BLOCK(pawl_storage_erase(pawl_storage_open(), 0));", 1)
    test = pawl.scenario(program(pawl, COUNTS + main), ["delay: 100ms"], head=FAN)
    finding = finds(pawl, test, "-DIS_MASKED=0", "--target", target, *QUICK)
    assert any("the edges of fan" in line for line in finding["story"])
    assert replays(pawl, test, finding, "-DIS_MASKED=0")


@pytest.mark.parametrize("edge", ["RISING", "FALLING"])
@pytest.mark.parametrize(
    ("check", "results"), [("edges>=5", PASSES), ("edges==5", ["assert"]), ("edges<=6", PASSES)]
)
def test_each_phase_of_pulses_is_one_that_a_board_can_have(pawl, edge, check, results):
    source = f"""
        static volatile unsigned edges;
        static void count(void) {{ edges++; }}
        int main(void)
        {{
            pawl_irq_attach(0, count, 1);
            pawl_gpio_route(pawl_gpio_input(10, PAWL_PULL_UP), PAWL_{edge}, 0);
            pawl_irq_enable(0);
            PAWL_BLOCK(pawl_sleep(pawl_ms(104)));
            PAWL_ASSERT(CHECK);
            pawl_run();
        }}"""
    test = pawl.scenario(program(pawl, source), ["delay: 130ms"], head=FAN)
    assert outcome(pawl, test, f"-DCHECK={check}", *QUICK) in results


SUPERVISOR = """
    #include <pawl/part.h>
    static void start(pawl_part *part)
    {
        pawl_part_drive(part, 3, PAWL_DRIVE_HIGH);
        pawl_part_wake_in(part, TIMEOUT_US);
    }
    static void see(pawl_part *part, unsigned pin, bool level)
    {
        (void)level;
        if (pin == 2) { pawl_part_wake_in(part, TIMEOUT_US); }
    }
    static void bite(pawl_part *part) { pawl_part_fail(part, "is not fed"); }
    PAWL_PART({.name = "dog", .start = start, .pin_changed = see, .wake = bite});"""


@pytest.mark.parametrize(("timeout_us", "results"), [(100000, PASSES), (10050, ["misuse"])])
def test_a_part_that_times_the_firmware_keeps_its_time(pawl, timeout_us, results):
    source = """
        int main(void)
        {
            for (const pawl_output feed = pawl_gpio_output(2, false);; pawl_gpio_toggle(feed)) {
                PAWL_BLOCK(pawl_sleep(pawl_ms(10)));
            }
        }"""
    part = pawl.write("dog.c", dedent(SUPERVISOR).replace("TIMEOUT_US", str(timeout_us)))
    head = f"parts: {{dog: {{type: {part}}}}}"
    test = pawl.scenario(program(pawl, source), ["delay: 200ms"], head=head)
    assert outcome(pawl, test, *QUICK) in results
