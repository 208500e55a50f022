"""What only real Thumb code shows: the optimiser, the C library, stacks and instructions."""

import resource
import subprocess

import pytest

from exploring import duel, exhausts, explore, finds, outcome, program
from support import BUTTON_LED

LINE = 'static char line[16] = "11,11";'
PAIR = "static volatile struct { uint32_t low, high; } __attribute__((aligned(8))) pair;"
FOUR = "static volatile uint32_t four[4];"

# What is shared, the handler's body, main's, and the outcome.
DUELS = {
    "a flag without volatile": ("static int flag;", "flag = 1;", "while (!flag) {}", "livelock"),
    "stores that the optimiser drops": (
        "static int data; static volatile bool ready;",
        "PAWL_ASSERT(!ready || data == 42);",
        "for (int i = 0; i < 3; i++) { data = 42; ready = true; ready = false; data = 0; }",
        "assert",
    ),
    "sscanf": (
        LINE,
        'strcpy(line, "22,22");',
        'int a, b; sscanf(line, "%d,%d", &a, &b); PAWL_ASSERT(a == b);',
        "assert",
    ),
    "the %s of snprintf": (
        LINE,
        'strcpy(line, "22,22");',
        'char own[24]; snprintf(own, sizeof own, "<%s>", line); PAWL_ASSERT(own[1] == own[5]);',
        "assert",
    ),
    "malloc in a handler": (
        "static void *volatile kept;",
        "kept = malloc(24);",
        "void *volatile own = malloc(24); pawl_irq_disable(0); PAWL_ASSERT(own != kept);",
        "assert",
    ),
    "a long in an arena": (
        "static _Alignas(8) char arena[64];\n#define STATUS (*(volatile long *)arena)",
        "const long seen = STATUS; PAWL_ASSERT(seen == 0 || seen == -1);",
        "STATUS = -1;",
        "exhausted",
    ),
    "a bare wfi": (
        "static volatile int flag;",
        "flag = 1;",
        'while (!flag) __asm__ volatile("wfi");',
        "deadlock",
    ),
    "between the words of ldrd": (
        PAIR,
        "pair.low = pair.high = 1;",
        'uint32_t a, b; __asm__ volatile("ldrd %0, %1, [%2]" : "=r"(a), "=r"(b) : "r"(&pair));\n'
        "PAWL_ASSERT(a == b);",
        "assert",
    ),
    "between the words of strd": (
        PAIR,
        "PAWL_ASSERT(pair.low == pair.high);",
        '__asm__ volatile("strd %0, %0, [%1]" :: "r"(1), "r"(&pair) : "memory");',
        "assert",
    ),
    "between the words of stm": (
        FOUR,
        "PAWL_ASSERT(four[1] == four[2]);",
        '__asm__ volatile("movs r0, 1; movs r1, 1; movs r2, 1; movs r3, 1; stm %0, {r0-r3}"\n'
        ':: "r"(four) : "r0", "r1", "r2", "r3", "cc", "memory");',
        "assert",
    ),
    "an ldm that loads its own base goes on": (
        FOUR,
        "four[0] = four[1] = four[2] = 7;",
        'register uint32_t a __asm__("r0") = (uintptr_t)four, b __asm__("r1"), c __asm__("r2");\n'
        '__asm__ volatile("ldm r0, {r0-r2}" : "+r"(a), "=r"(b), "=r"(c) :: "memory");\n'
        "const uint32_t first = a, second = b, third = c;\n"
        "PAWL_ASSERT(first <= second && second <= third && (third == 0 || third == 7));",
        "exhausted",
    ),
    "inside an IT block": (
        FOUR,
        "PAWL_ASSERT(four[0] == four[1]);",
        '__asm__ volatile("cmp %0, 1; itt eq; streq %0, [%1]; streq %0, [%1, 4]"\n'
        ':: "r"(1), "r"(four) : "cc", "memory");',
        "assert",
    ),
    "an IT block goes on with its conditions": (
        FOUR,
        "four[3] = four[0] + four[1] + four[2];",
        '__asm__ volatile("cmp %0, 1; itet eq; streq %0, [%1]; strne %0, [%1, 4];"\n'
        '"streq %0, [%1, 8]" :: "r"(1), "r"(four) : "cc", "memory");\n'
        "PAWL_ASSERT(four[0] && !four[1] && four[2]);",
        "exhausted",
    ),
    "a function in RAM": (
        'static volatile int n, fired;\n__attribute__((section(".data.code"), noinline, long_call))'
        "static void bump(void) { n++; }",
        "bump(); fired = 1;",
        "bump(); PAWL_ASSERT(n); pawl_irq_disable(0); return n != fired + 1;",
        "assert",
    ),
    "an inline function that needs the optimiser": (
        "inline int twice(int n) { return 2 * n; } static volatile int n;",
        "n++;",
        "PAWL_ASSERT(twice(n) <= 2);",
        "exhausted",
    ),
    "floats outlast a handler": (
        "static volatile float x = 1.5f, y;",
        "y = x * 3 + y;",
        "PAWL_ASSERT(x * x + (y > 100) + x == 3.75f);",
        "exhausted",
    ),
}


@pytest.mark.sanitized
@pytest.mark.parametrize("name", DUELS)
def test_the_outcome(pawl, name):
    *parts, expected = DUELS[name]
    assert outcome(pawl, duel(pawl, *parts)) == expected


def test_a_race_that_the_optimiser_hides_is_found_in_the_source(pawl):
    firmware = duel(pawl, "static int n;", "n++;", "int first = n; PAWL_ASSERT(first == n);")
    exhausts(pawl, firmware, "--as-shipped")
    finding = finds(pawl, firmware)
    assert finding["token"].startswith("v2.m33+unoptimised.")
    assert "optimis" in finding["report"]
    replayed = finds(pawl, firmware, "--token", finding["token"], command="replay")
    assert replayed["story"] == finding["story"]


@pytest.mark.sanitized
@pytest.mark.parametrize("target", ["m33", "pico2-model"])
def test_the_release_build_is_run_and_searched(pawl, target):
    main = "n++; pawl_irq_disable(0); return PAWL_CHECKED ? 0 : n != fired + 1;"
    firmware = duel(pawl, "static volatile int n, fired;", "n++; fired = 1;", main)
    exhausts(pawl, firmware, "--target", target)
    assert "+release" in finds(pawl, firmware, "--target", target, "--release")["token"]
    checked = pawl.source("int main(void) { return PAWL_CHECKED; }")
    pawl.fails(checked, "--target", target)
    pawl.passes(checked, "--target", target, "--release")


def test_a_release_build_refuses_a_step_on_the_order_of_tasks(pawl):
    scenario = pawl.scenario(BUTTON_LED, ["delay: 1ms", "expect-order: [counter]"])
    assert "line 4: a release build does not tell" in pawl.refuses(scenario, "--release")


THREAD = """
    static PAWL_THREAD(256) thread;
    static volatile int step;
    static void handler(void) { PAWL_ASSERT(step != 1); }
    static void worker(void *unused)
    {
        volatile char locals[SIZE];
        for (int i = 0; i < SIZE; i++) locals[i] = 1;
        arm(0, handler, 1, 1);
        step = STEP;
        step = 2 * locals[0];
    }
    int main(void) { pawl_thread_start(&thread, worker, NULL, 2); pawl_run(); }
"""


def test_a_thread_is_held_to_its_stack_and_named_in_the_story(pawl):
    firmware = program(pawl, THREAD)
    exhausts(pawl, firmware, "-DSIZE=8", "-DSTEP=3")
    assert "stack" in finds(pawl, firmware, "-DSIZE=2048", "-DSTEP=3")["message"]
    story = "".join(finds(pawl, firmware, "-DSIZE=8", "-DSTEP=1")["story"])
    assert "`handler` interrupts `worker`" in story


@pytest.mark.parametrize("target", ["m33", "qemu", "pico2-model"])
def test_an_unaligned_double_word_faults(pawl, target):
    firmware = pawl.source("""
        static _Alignas(8) uint8_t packet[32];
        static volatile int offset = 1;
        int main(void) { return *(volatile uint64_t *)(packet + offset) != 0; }""")
    assert "unaligned" in pawl.fails(firmware, "--target", target)["message"]


@pytest.mark.parametrize("target", ["sim", "m33", "qemu"])
def test_a_scenario_that_counts_on_a_pull_down_does_not_pass_in_silence(pawl, target):
    firmware = pawl.source("int main(void) { pawl_gpio_input(16, PAWL_PULL_DOWN); }")
    for active, count in [("high", 1), ("low", 0)]:
        head = f"parts: {{key: {{type: button, pin: 16, active: {active}}}}}"
        test = pawl.passes(pawl.scenario(firmware, ["press: key"], head=head), "--target", target)
        assert "".join(test.get("caveats", [])).count("erratum E9") == count


def test_a_long_loop_that_ends_is_no_livelock(pawl):
    main = "for (int i = 0; i < 3000000; i++) if (i == 2999990) mark = 1;"
    firmware = program(pawl, f"static volatile int mark; int main(void) {{ {main} }}")
    assert outcome(pawl, firmware, "--work-limit=1") == "stopped"
    assert outcome(pawl, firmware) == "exhausted"


@pytest.mark.sanitized
@pytest.mark.parametrize(
    "total", ["n + //1\nn + //2\nn; //3", "n //1\n+ n //2\n+ n; //3", "(n) //1\n* n //2\n- n; //3"]
)
def test_a_triple_has_the_lines_of_its_operands(pawl, total):
    firmware = duel(pawl, "static volatile int n;", "n = 9; //w", f"int sum = {total}\n(void)sum;")
    lines = (pawl.folder / firmware).read_text().splitlines()
    triples = {
        "".join(lines[access["line"] - 1][-1] for access in finding["accesses"])
        for finding in explore(pawl, firmware, "--atomicity")["findings"]
    }
    assert triples == {"1w2", "2w3"}


def test_a_read_whose_value_is_unused_is_in_a_triple(pawl):
    firmware = duel(pawl, "static int n;", "int copy = n; (void)copy;", "n = 1;\nn = 2;")
    assert [it["op"] for it in finds(pawl, firmware, "--atomicity")["accesses"]] == list("WRW")


# ---- Tokens of format 1, as Pawl printed them for COUNT ----

COUNT = (
    "static volatile int n, fired;",
    "n++; fired = 1;",
    "if (FIXED) pawl_irq_disable(0);\nn++; pawl_irq_disable(0); PAWL_ASSERT(n == fired + 1);",
)


@pytest.mark.parametrize(
    ("token", "kind"),
    [
        ("v1.sim.vdpgAGQAAA4B.a853", "assert"),
        ("v1.sim.m500EmQAAA4B.198f", "atomicity"),
        ("v1.qemu.6OtPZACGAwA.7584", "assert"),
        ("v1.pico2-model.6OtPZACUAgA.d509", "assert"),
    ],
)
def test_a_token_of_format_1_is_renewed(pawl, token, kind):
    firmware = duel(pawl, *COUNT)
    finding = finds(pawl, firmware, "-DFIXED=0", "--token", token, command="replay")
    assert finding["kind"] == kind
    assert finding["token"].startswith("v2.")
    assert finding["token"] in pawl("replay", firmware, "-DFIXED=0", "--token", token).stdout
    mended = pawl("replay", firmware, "-DFIXED=1", "--token", token)
    assert mended.returncode == 2
    assert "searched again" in mended.stderr


# ---- What a search needs ----


def test_without_the_arm_compiler_a_search_names_the_packages(pawl):
    report = explore(pawl, duel(pawl, *COUNT), "-DFIXED=1", ARM_CC="no-such-compiler")
    assert "gcc-arm-none-eabi" in report["message"]
    assert "libunicorn-dev" in report["message"]


def test_a_search_fits_in_4_gb_of_address_space(pawl):
    run = subprocess.run(
        [pawl.program, "explore", duel(pawl, *COUNT), "-DFIXED=1"],
        cwd=pawl.folder,
        env=pawl.environment,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (4_000_000 << 10,) * 2),
        capture_output=True,
        text=True,
        check=False,
    )
    assert run.returncode == 0, run.stdout + run.stderr
