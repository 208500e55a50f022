"""Findings as the user meets them: the story, the token, the replay and the command line."""

import shlex
import shutil

import pytest

from exploring import duel, exhausts, explore, finds, program
from support import ROOT

pytestmark = pytest.mark.sanitized

RING = """
    static volatile struct { int spare, head; } ring = {.head = 3};
    static volatile int fired;
    static void uart_isr(void)
    {
        ring.head++; /* HANDLER */
        fired = 1;
    }
    int main(void)
    {
        arm(2, uart_isr, 1, 1);
        puts("started");
        const uint32_t state = FIXED ? pawl_critical_enter() : 0;
        const int head = ring.head; /* LOAD */
        ring.head = head - 5; /* STORE */
        pawl_critical_exit(state);
        pawl_irq_disable(2);
        PAWL_ASSERT(ring.head == fired - 2); /* CHECK */
    }
"""


@pytest.fixture
def ring(pawl):
    return program(pawl, RING, "ring.c")


def at(pawl, mark):
    return f"ring.c:{pawl.line_of('ring.c', mark)}"


def test_the_story_has_names_values_and_lines(pawl, ring):
    finding = finds(pawl, ring, "-DFIXED=0")
    assert f"{finding['file']}:{finding['line']}" == at(pawl, "CHECK")
    assert (finding["kind"], finding["accesses"], finding["interruptions"]) == ("assert", [], 1)
    time, *story = [line.strip() for line in finding["story"]]
    assert time == "At 0 ms:"
    assert story[0] == f"`main` read `ring.head` = 3 at {at(pawl, 'LOAD')}"
    assert story[1] == f"`uart_isr` interrupts `main` at {at(pawl, 'STORE')}"
    assert f"`uart_isr` wrote `ring.head` = 4 at {at(pawl, 'HANDLER')}" in story
    assert f"`main` wrote `ring.head` = -2 at {at(pawl, 'STORE')}" in story


def test_the_printed_command_replays_the_finding(pawl):
    name = program(pawl, RING, "it's a $ring.c")
    found = pawl("explore", name, "-DFIXED=(0 && 1)")
    command = shlex.split(found.stdout.strip().splitlines()[-1])
    replayed = pawl(*command[1:])
    assert (found.returncode, replayed.returncode) == (1, 1)
    assert replayed.stdout.startswith("started\nFAIL")
    assert replayed.stdout.partition("\n\n")[2] in found.stdout


def test_a_token_outlives_a_comment_and_a_move(pawl, ring):
    token = finds(pawl, ring, "-DFIXED=0")["token"]
    moved = program(pawl, "/* New. */\n" + RING, "elsewhere/deeper/ring.c")
    assert finds(pawl, moved, "-DFIXED=0", "--token", token, command="replay")["token"] == token


def test_a_token_that_does_not_fit_never_passes(pawl, ring):
    token = finds(pawl, ring, "-DFIXED=0")["token"]
    for arguments, cause in [
        ([ring, "-DFIXED=1", "--token", token], "does not fit"),
        ([duel(pawl, "", "", "abort();"), "--token", token], "does not fit"),
        ([ring, "-DFIXED=0", "--token", token[:-6] + token[-5:]], "damaged"),
        ([ring, "-DFIXED=0", "--token", "v3" + token[2:]], "format version 3"),
        ([ring, "-DFIXED=0", "--token", "nonsense"], "not a token"),
        ([ring, "-DFIXED=0"], "--token"),
    ]:
        run = pawl("replay", *arguments)
        assert (run.returncode, run.stdout) == (2, "")
        assert cause in run.stderr


def test_gdb_stops_at_the_interruption(pawl, ring):
    token = finds(pawl, ring, "-DFIXED=0")["token"]
    pawl.write(".gdbinit", "define hook-stop\nbacktrace\nprint ring.head\nend\n")
    run = pawl("replay", ring, "-DFIXED=0", "--token", token, "--gdb", HOME=str(pawl.folder))
    assert run.returncode == 1
    last_stop = run.stderr.rpartition("#0  pawl_interruption")[2]
    assert at(pawl, "STORE") in last_stop
    assert "= 3\n" in last_stop


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--time=soon", "--time"),
        ("--time=0s", "more than 0"),
        ("--jobs=0", "--jobs"),
        ("--shard=3/2", "I/N"),
        ("--shard=1", "I/N"),
        ("--target=mars", "the targets are"),
        ("--frobnicate", "--frobnicate"),
    ],
)
def test_a_bad_option_is_named(pawl, ring, option, cause):
    assert cause in explore(pawl, ring, option)["message"]


@pytest.mark.parametrize(
    ("head", "cause"),
    [("explore: maybe", "maybe"), ("explore: {tim: 1s}", "time"), ("explore: {jobs: x}", "jobs")],
)
def test_a_bad_explore_key_is_named_with_its_line(pawl, ring, head, cause):
    message = explore(pawl, pawl.scenario(ring, ["delay: 1ms"], head=head))["message"]
    assert message.startswith("test.yaml:4:")
    assert cause in message


def test_a_file_that_is_no_image_is_refused(pawl):
    assert "no ELF image for a Cortex-M" in explore(pawl, shutil.which("true"))["message"]


# ---- Atomicity ----


def triples(pawl, *arguments):
    """Each as its three operations and the marks on their lines."""
    lines = (pawl.folder / arguments[0]).read_text().splitlines()
    found = [
        " ".join(f"{each['op']}:{lines[each['line'] - 1].split('//')[1]}" for each in f["accesses"])
        for f in explore(pawl, "--atomicity", *arguments)["findings"]
    ]
    assert len(found) == len(set(found))
    return set(found)


def test_each_triple_is_listed_once(pawl):
    main = "(void)n; //1\n(void)n; //2\nn = 1; //3\nn = 2; //4\n(void)n; //5"
    firmware = duel(pawl, "static volatile int n;", "(void)n; //r\nn = 7; //w", main, times=2)
    expected = {"R:1 W:w R:2", "R:2 W:w W:3", "W:3 R:r W:4", "W:4 W:w R:5"}
    assert triples(pawl, firmware) == expected
    assert triples(pawl, firmware, "--no-reductions") == expected
    for finding in explore(pawl, firmware, "--atomicity")["findings"]:
        again = finds(pawl, firmware, "--token", finding["token"], command="replay")
        assert (again["accesses"], again["interruptions"]) == (finding["accesses"], 1)


def test_triples_match_by_bytes_and_only_where_a_handler_can_come(pawl):
    shared = "static volatile union { uint32_t word; uint8_t bytes[4]; } u;"
    shared += "static volatile int guarded, unreached;"
    handler = (
        "u.bytes[1] = 1; //byte\nguarded = 1; //guarded\nif (u.bytes[3]) unreached = 1; //never"
    )
    main = (
        "u.word &= 0xFFFF; //word\nu.bytes[0]++; //beside\nunreached++; //unreached\n"
        "pawl_irq_disable(0); guarded++; //masked"
    )
    assert triples(pawl, duel(pawl, shared, handler, main)) == {"R:word W:byte W:word"}


def test_a_bit_field_store_is_a_read_and_a_write(pawl):
    shared = "static volatile struct { unsigned a : 1, b : 1; } s;"
    assert triples(pawl, duel(pawl, shared, "s.b = 1; //b", "s.a = 1; //a")) == {"R:a W:b W:a"}


def test_two_runs_of_a_handler_are_no_pair(pawl):
    source = """
        static volatile int n;
        static void low(void) { n = 1; } //once
        static void twice(void) { n++; } //twice
        static void high(void) { n = 2; } //high
        int main(void) { arm(0, LOW, 1, 2); arm(1, high, 2, 1); }
    """
    firmware = program(pawl, source)
    exhausts(pawl, firmware, "--atomicity", "-DLOW=((void)twice, low)")
    assert triples(pawl, firmware, "-DLOW=((void)low, twice)") == {"R:twice W:high W:twice"}


# ---- Drivers ----


def test_a_vendors_driver_comes_in_unedited(pawl):
    folder = ROOT / "scenarios/vendor_uart"
    pawl.passes(*folder.glob("*.c"))
    assert pawl.passes(folder)
    assert pawl.fails(folder, "-DBROKEN")["kind"] == "deadlock"


CMSIS = """
    #define __NVIC_PRIO_BITS 4
    #include <core_cm33.h>
    static volatile uint32_t inside, n, runs;
    static void low(void) { inside = 1; inside = 0; PAWL_ASSERT(__get_IPSR() == 16 + 40); }
    static void high(void) { PAWL_ASSERT(!inside || NESTS); n++; runs++; }
    int main(void)
    {
        NVIC_SetVector(40, (uintptr_t)low);
        NVIC_SetVector(41, (uintptr_t)high);
        NVIC_SetPriority(40, 15);
        NVIC_SetPriority(41, 14);
        NVIC_SetPriorityGrouping(GROUPING);
        NVIC_EnableIRQ(40);
        NVIC_EnableIRQ(41);
        pawl_test_irq(40, 1);
        pawl_test_irq(41, 2);
        __set_BASEPRI(BASE << 4);
        n++;
        __set_BASEPRI(0);
        while (__STREXW(__LDREXW(&n) + 1, &n)) {}
        while (runs < 2) __WFE();
        PAWL_ASSERT(n == 4 && NVIC_GetPriority(41) == 14);
    }
"""


def test_cmsis_priorities_masks_and_exclusives(pawl):
    def defines(nests, grouping, base):
        return [f"-DNESTS={nests}", f"-DGROUPING={grouping}", f"-DBASE={base}"]

    firmware = program(pawl, CMSIS)
    pawl.passes(firmware, *defines(1, 0, 14))
    exhausts(pawl, firmware, *defines(1, 0, 14))
    exhausts(pawl, firmware, *defines(0, 4, 14))
    assert "NESTS" in finds(pawl, firmware, *defines(0, 0, 14))["report"]
    assert "n == 4" in finds(pawl, firmware, *defines(1, 0, 15))["message"]
