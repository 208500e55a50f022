"""Images with kernels of their own."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exploring import LITTLE_EFFORT, explore, finds, is_bounded, outcome
from imaging import BOARDS, at, image, on_qemu, stripped
from support import ROOT

# Its output depends on each kind of switch, and on no timing.
RELAY = """
    static semaphore from_handler, finished;
    static volatile unsigned turn;
    void TIMER_IRQHandler(void)
    {
        print("handler ");
        give(&from_handler);
    }
    static void urgent(void)
    {
        take(&from_handler);
        print("urgent ");
        sleep_ticks(2);
        take(&finished);
        take(&finished);
        print("end\\n");
        finish(7 * STATUS);
    }
    /* Only the tick lets the other run. Its sum stays in registers meanwhile. */
    static void take_turns(unsigned own, float factor, const char *word)
    {
        float sum = 1;
        for (unsigned round = 0; round < 3; round++, sum *= factor) {
            while (turn % 2 != own) {
            }
            print(word);
            turn++;
        }
        assert(sum == factor * factor * factor);
        give(&finished);
    }
    static volatile float two = 2, three = 3;
    static void ping(void)
    {
        enable_line(5, 0x40);
        REGISTER(0xE000E200) = 1 << 5;
        __asm__ volatile("dsb; isb");
        take_turns(0, two, "ping ");
    }
    static void pong(void) { take_turns(1, three, "pong "); }
    int main(void)
    {
        SPAWN(ping, 1, 160);
        SPAWN(pong, 1, 160);
        SPAWN(urgent, 2, 160);
        run_threads();
    }"""


def passes(pawl, *arguments):
    assert outcome(pawl, LITTLE_EFFORT, *arguments) in ("exhausted", "bounded")


@pytest.mark.parametrize(("core", "status"), [("m0+", 0), ("m3", 1), ("m4", 0), ("m33", 0)])
def test_a_kernel_runs_as_on_qemu(pawl, core, status):
    _, flash, ram = BOARDS[core]
    app = image(pawl, RELAY, f"-DSTATUS={status}", kernel="small", core=core, flash=flash, ram=ram)
    qemu = on_qemu(pawl, app, core, "-icount", "shift=4,sleep=off")
    assert qemu.stderr == "handler urgent " + 3 * "ping pong " + "end\n"
    assert qemu.returncode == 7 * status
    (test,) = pawl.report(app)["tests"]
    assert test["serial"] == qemu.stderr
    if status:
        assert "status 7" in test["failure"]["message"]
    else:
        assert test["result"] == "passed"
        passes(pawl, app, "--preemptions=1")


TWO_ADDERS = """
    static volatile unsigned count;
    static semaphore done, lock = {1};
    static void add(unsigned amount)
    {
        LOCKS ? take(&lock) : (void)0;
        count += amount; /* ADD */
        LOCKS ? give(&lock) : (void)0;
        give(&done);
    }
    static void first(void) { add(1); }
    static void second(void) { add(2); }
    static void judge(void)
    {
        take(&done);
        take(&done);
        assert(count == 3);
        finish(0);
    }
    int main(void)
    {
        SPAWN(first, 1, 128);
        SPAWN(second, 1, 128);
        SPAWN(judge, 2, 256);
        run_threads();
    }"""


@pytest.mark.parametrize(("core", "cycles"), [("m0+", 100000), ("m4", 10000000)])
def test_a_tick_preempts_threads_however_slow_it_is(pawl, core, cycles):
    chip = {"kernel": "small", "core": core}
    racy = image(pawl, TWO_ADDERS, "-DLOCKS=0", f"-DTICK_CYCLES={cycles}", **chip)
    finding = finds(pawl, racy)
    assert "in thread judge: count == 3" in finding["message"]
    assert finding["interruptions"] == 1
    assert f"`second` preempts `first` at {at(pawl, 'ADD')}" in finding["story"]
    assert not any("PendSV" in sentence for sentence in finding["story"])
    assert outcome(pawl, racy, "--stall=100us") == "exhausted"
    assert outcome(pawl, racy, "--until=1s") == "assert"
    assert outcome(pawl, stripped(pawl, racy)) == "assert"
    report = explore(pawl, image(pawl, TWO_ADDERS, "-DLOCKS=1", **chip))
    assert report["result"] == "exhausted"
    assert "Running code is held up for at most 2 ms (--stall)." in report["bounds"]
    assert {"first", "second"} <= set(report["handlers"][0]["preempted"])


def test_atomicity_tells_threads_apart(pawl):
    def triples(locks):
        app = image(pawl, TWO_ADDERS, f"-DLOCKS={locks}", "-DNDEBUG", kernel="small")
        findings = explore(pawl, app, "--atomicity")["findings"]
        assert not any("a local" in it["message"] for it in findings)
        return [it["message"].split()[1] for it in findings if "`count`" in it["message"]]

    assert "(R-W-W)" in triples(0)
    assert triples(1) == []


def test_a_deadlock_is_found_though_the_tick_goes_on(pawl):
    source = """
        static semaphore one = {1}, other = {1}, done;
        static void both(semaphore *outer, semaphore *inner)
        {
            take(outer);
            take(inner);
            give(inner);
            give(outer);
        }
        static void first(void) { both(&one, &other); give(&done); }
        static void second(void) { both(&other, &one); take(&done); finish(0); }
        int main(void)
        {
            SPAWN(first, 1, 128);
            SPAWN(second, 1, 128);
            run_threads();
        }"""
    finding = finds(pawl, image(pawl, source, kernel="small"))
    assert (finding["kind"], finding["interruptions"]) == ("deadlock", 1)
    assert f"first is switched out at {at(pawl, 'void first')}, in `both`" in finding["report"]
    assert pawl(*finding["replay"].split()[1:]).returncode == 1


def test_firmware_that_only_sleeps_long_has_no_deadlock(pawl):
    source = """
        static volatile unsigned ticks = 1600;
        void TIMER_IRQHandler(void) { ticks = 1; }
        static void only(void) { enable_line(5, 0); sleep_ticks(ticks); finish(0); }
        int main(void) { SPAWN(only, 1, 128); run_threads(); }"""
    passes(pawl, image(pawl, source, kernel="small"), "--irq=5", "--preemptions=0")


@pytest.mark.parametrize(("words", "result"), [(52, "crash"), (128, "exhausted")])
def test_a_thread_s_stack_must_have_room_for_an_interrupt(pawl, words, result):
    source = f"""
        void TIMER_IRQHandler(void) {{}}
        __attribute__((noipa)) static void deep(void) {{ volatile char room[180]; room[0] = 1; }}
        static void only(void) {{ enable_line(5, 0); deep(); finish(0); }}
        int main(void) {{ SPAWN(only, 1, {words}); run_threads(); }}"""
    app = image(pawl, source, kernel="small")
    pawl.passes(app)
    assert outcome(pawl, app, "--irq=5") == result


def test_threads_on_the_main_stack_hide_no_race(pawl):
    source = """
        static volatile unsigned count, has_added;
        static uint32_t stack[128];
        uint32_t *other = stack + 112;
        __attribute__((naked)) void SysTick_Handler(void)
        {
            __asm__("push {r4-r11}; ldr r0, =other; ldr r1, [r0]; mov r2, sp; str r2, [r0];"
                    "mov sp, r1; pop {r4-r11}; bx lr");
        }
        static void second(void) { count++; has_added = 1; for (;;) {} }
        int main(void)
        {
            stack[126] = (uintptr_t)second & ~1U;
            stack[127] = 1 << 24;
            unmask();
            start_tick(100000);
            count++;
            while (!has_added) {}
            return count != 2;
        }"""
    finding = finds(pawl, image(pawl, source))
    assert any("`second` preempts `main`" in sentence for sentence in finding["story"])


# ---- FreeRTOS, by a stand-in with its names and layout ----


def freertos(pawl, source, *flags):
    return image(pawl, source, *flags, kernel="freertos")


def test_a_cycle_of_mutexes_names_its_tasks(pawl):
    source = """
        static queue bus = MUTEX, journal = MUTEX;
        static void use(queue *outer, queue *inner, unsigned period)
        {
            for (;; vTaskDelay(period)) {
                xSemaphoreTake(outer);
                xSemaphoreTake(inner); /* INNER */
                xSemaphoreGive(inner);
                xSemaphoreGive(outer);
            }
        }
        static void sense(void) { use(&bus, &journal, 3); }
        static void flush(void) { FIXED ? use(&bus, &journal, 5) : use(&journal, &bus, 5); }
        int main(void)
        {
            xTaskCreate(sense, "sensor", 128, 2);
            xTaskCreate(flush, "logger", 128, 1);
            vTaskStartScheduler();
        }"""
    finding = finds(pawl, freertos(pawl, source, "-DFIXED=0"))
    assert (finding["kind"], finding["line"]) == ("deadlock", pawl.line_of("app.c", "INNER"))
    assert any(it.startswith("`sensor` preempts `logger` at app.c") for it in finding["story"])
    assert not any("pxCurrentTCB" in sentence for sentence in finding["story"])
    waits = f"waits with no timeout at {at(pawl, 'INNER')}, in `xSemaphoreTake`, for a mutex"
    assert f"sensor (priority 2) {waits}, held by thread logger" in finding["report"]
    without_lines = finds(pawl, stripped(pawl, "app.elf", "--strip-debug"))
    assert "held by thread logger" in without_lines["report"]
    assert "held by thread logger" in finds(pawl, stripped(pawl, "app.elf"))["report"]
    assert "closes a cycle" in finds(pawl, freertos(pawl, source, "-DFIXED=0", "-O0"))["message"]
    is_bounded(pawl, freertos(pawl, source, "-DFIXED=1"))


@pytest.mark.parametrize("end", ["finish(0)", "vTaskDelete()"])
def test_a_lost_wake_up_is_found_beside_a_heartbeat(pawl, end):
    source = f"""
        static volatile int is_ready, is_awaited;
        static queue wake = SEMAPHORE(wake);
        void TIMER_IRQHandler(void)
        {{
            is_ready = 1;
            if (is_awaited) {{
                xSemaphoreGive(&wake);
            }}
        }}
        static void read(void)
        {{
            enable_line(5, 0x80);
            if (!is_ready) {{
                is_awaited = 1;
                xSemaphoreTake(&wake); /* WAIT */
            }}
            {end};
        }}
        static void beat(void) {{ for (;;) {{ vTaskDelay(10); }} }}
        int main(void)
        {{
            xTaskCreate(read, "reader", 128, 1);
            xTaskCreate(beat, "beat", 128, 2);
            vTaskStartScheduler();
        }}"""
    finding = finds(pawl, freertos(pawl, source), "--irq=5")
    assert finding["line"] == pawl.line_of("app.c", "WAIT")
    assert "`reader` waits here for good" in finding["message"]
    assert pawl(*finding["replay"].split()[1:]).returncode == 1


def test_a_task_s_stack_is_known_within_the_heap(pawl):
    source = """
        __attribute__((noipa)) static void deep(void) { volatile char room[300]; room[0] = 1; }
        static void work(void) { deep(); finish(0); }
        int main(void) { xTaskCreate(work, "worker", 64, 1); vTaskStartScheduler(); }"""
    assert "in thread worker: stack overflow" in pawl.fails(freertos(pawl, source))["message"]


def test_steps_and_the_timeline_name_tasks(pawl):
    source = """
        static void slow(void) { vTaskDelay(2); print("late"); vTaskDelete(); }
        static void quick(void) { vTaskDelay(1); vTaskDelete(); }
        int main(void)
        {
            xTaskCreate(slow, "slow", 128, 2);
            xTaskCreate(quick, "quick", 128, 1);
            vTaskStartScheduler();
        }"""
    steps = ["delay: 500us", "expect-order: {tasks: [quick, slow], timeout: 5ms}"]
    run = pawl("run", "--timeline", pawl.scenario(freertos(pawl, source), steps))
    assert run.returncode == 0, run.stdout
    assert "2.000 ms  thread  slow" in run.stdout


STATEMENTS = st.sampled_from(
    [
        "a++;",
        "b = a;",
        "a += b + 2;",
        "mask(); a *= 2; b++; unmask();",
        "if (lent) { *lent += 1; }",
        "{ volatile unsigned own = 5; lent = &own; b += own; lent = 0; }",
    ]
)


@settings(max_examples=6)
@given(first=st.lists(STATEMENTS, min_size=2, max_size=2), second=STATEMENTS, handler=STATEMENTS)
def test_reductions_lose_no_outcome_among_threads(pawl, first, second, handler):
    source = f"""
        #include <pawl_host.h>
        static volatile unsigned a, b, *volatile lent;
        static semaphore done;
        void TIMER_IRQHandler(void) {{ {handler} }}
        static void first(void) {{ enable_line(5, 0); {" ".join(first)} give(&done); }}
        static void second(void)
        {{
            {second}
            take(&done);
            mask();
            pawl_host_tell(PAWL_HOST_OUTCOME, (uintptr_t)(unsigned[]){{a, b}}, 2, 0, 0);
            finish(0);
        }}
        int main(void) {{ SPAWN(first, 1, 128); SPAWN(second, 1, 128); run_threads(); }}"""
    includes = [f"-I{ROOT}/core/include", f"-I{ROOT}/core/cortex_m/include"]
    app = image(pawl, source, *includes, kernel="small")

    def outcomes(*options):
        run = pawl("explore", app, "--irq=5", "--jobs=1", "--preemptions=1", *options)
        assert "exhausted" in run.stdout
        return {line for line in run.stderr.splitlines() if line.startswith("outcome")}

    assert outcomes() == outcomes("--no-reductions") != set()
