"""`pawl run --coverage` and `--sanitize`."""

import json

import pytest

from outside import shell
from support import BUTTON_LED, ROOT

BRANCHES = """
    PAWL_TASK(reader, { pawl_input pin; })
    {
        PAWL_AWAIT(pawl_sleep(pawl_ms(1)));
        if (pawl_gpio_read(self->pin)) {
            puts("high");
        } else {
            printf("low%d", 0);
        }
    }
    PAWL_END

    int main(void)
    {
        pawl_spawn(reader, 1, .pin = pawl_gpio_input(2, PAWL_PULL_UP));
        pawl_run();
    }
"""


def counts(pawl, *texts):
    """How often gcovr says that the line of main.c with each text ran."""
    gcov = "llvm-cov gcov" if pawl.environment.get("CC") == "clang" else "gcov"
    shell(pawl, f"gcovr 'my counts' --gcov-executable '{gcov}' --json report.json")
    (file,) = json.loads((pawl.folder / "report.json").read_text())["files"]
    lines = {line["line_number"]: line["count"] for line in file["lines"]}
    return [lines[pawl.line_of("main.c", text)] for text in texts]


def test_coverage_counts_the_tests_of_one_run(pawl, compiler):
    firmware = pawl.source(BRANCHES)
    high = pawl.scenario(firmware, ["wait-serial: high"], "high.yaml")
    fails = pawl.scenario(firmware, ["set-pin: {pin: 2, value: 0}", "wait-serial: x"], "low.yaml")
    other = pawl.scenario(firmware, ["wait-serial: high"], "other.yaml", head="defines: OTHER")
    notes = pawl.folder / pawl.write("my counts/pawl/mine/0.o", "mine")

    report = pawl.report(high, fails, other, "--coverage", "my counts")
    assert (report["target"], report["passed"], report["failed"]) == ("sim", 2, 1)
    assert counts(pawl, '"high"', '"low') == [2, 1]
    pawl.passes(high, "--coverage", "my counts")
    assert counts(pawl, '"high"', '"low') == [1, 0]
    assert notes.read_text() == "mine"


def test_coverage_shows_a_function_that_nothing_calls(pawl):
    firmware = pawl.source('static void idle(void) { puts("unused"); }\nint main(void) {}')
    pawl.passes(firmware, "--coverage", "my counts")
    assert counts(pawl, "unused") == [0]


def test_a_busy_wait_is_still_skipped(pawl, compiler):
    firmware = pawl.source("""
        int main(void)
        {
            const pawl_input pin = pawl_gpio_input(2, PAWL_PULL_UP);
            while (pawl_gpio_read(pin)) {}
            puts("seen");
        }
    """)
    steps = ["delay: 1h", "set-pin: {pin: 2, value: 0}", "wait-serial: seen"]
    options = ["--sanitize", "--coverage", "my counts", "--work-limit", 10]
    assert pawl.passes(pawl.scenario(firmware, steps), *options)["time_us"] == 3600 * 10**6
    # Paced as work, it would have turned hundreds of thousands of times.
    assert counts(pawl, "while (")[0] < 20000


@pytest.mark.parametrize(
    ("statement", "finding"),
    [
        ("sink = pointer[four];", "AddressSanitizer: global-buffer-overflow"),
        ("sink = 0x7fffffff + four;", "undefined behaviour: Signed integer overflow"),
    ],
)
def test_a_sanitizers_finding_is_a_crash_at_its_line(pawl, compiler, statement, finding):
    firmware = pawl.source(f"""
        int table[4] = {{1}}, *volatile pointer = table;
        volatile int four = 4, sink;
        int main(void)
        {{
            {statement}
        }}
    """)
    failure = pawl.fails(firmware, "--sanitize")
    assert (failure["kind"], failure["line"]) == ("crash", pawl.line_of(firmware, statement))
    assert finding in failure["report"]


def test_work_on_the_sanitizers_heap_is_no_busy_wait(pawl, compiler):
    firmware = pawl.source("""
        int main(void)
        {
            void *volatile earlier = malloc(1);
            volatile long *count = calloc(1, sizeof *count);
            free(earlier);
            while (*count < 1000000) {
                ++*count;
            }
        }
    """)
    assert pawl.passes(firmware, "--sanitize")["time_us"] == 0


def test_threads_and_their_busy_waits_work_under_the_sanitizer(pawl):
    pawl.passes(ROOT / "core/tests/firmware/thread_busy_waits.c", "--sanitize")


def test_registers_work_under_the_sanitizer(pawl):
    firmware = pawl.source("""
        int main(void)
        {
            return *(volatile int *)0x40000000 + *(volatile int *)0xE0001004;
        }
    """)
    pawl.passes(firmware, "--sanitize")


@pytest.mark.parametrize("option", ["--sanitize", "--coverage=counts"])
def test_what_cannot_be_instrumented_is_refused(pawl, option):
    assert "only with --target sim" in pawl.refuses(BUTTON_LED, option, "--target", "qemu")
    assert "already built" in pawl.refuses("/bin/true", option)


def test_a_scenario_that_is_searched_is_also_played_with_them(pawl):
    firmware = pawl.source("volatile int most = 0x7fffffff;\nint main(void) { most += ADDED; }")
    scenario = pawl.write("t.yaml", f"firmware: {firmware}\nexplore: true")
    assert "overflow" in pawl.fails(scenario, "--sanitize", "-DADDED=1")["message"]
    assert "exhausted" in pawl.passes(scenario, "--coverage", "my counts", "-DADDED=0")["search"]
    assert counts(pawl, "ADDED") == [1]


def test_bad_arguments_leave_the_earlier_counts(pawl):
    firmware = pawl.source('int main(void) { puts("once"); }')
    pawl.passes(firmware, "--coverage", "my counts")
    for slip in [["mian.c"], [firmware, "--trace", "trace.txt"]]:
        pawl.refuses(*slip, "--coverage", "my counts")
    assert counts(pawl, "once") == [1]


def test_a_coverage_folder_that_cannot_be_made(pawl):
    assert "--coverage: cannot make" in pawl.refuses(BUTTON_LED, "--coverage", pawl.write("f", ""))
