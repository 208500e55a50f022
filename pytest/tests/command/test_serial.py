"""The console, with far more text than the player's 4 KiB buffers hold."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import FIRMWARE, PUPPET

CHATTER = FIRMWARE / "chatter.c"
OUTPUT = "".join(f"line {number}\n" for number in range(20_000))
UNPACED = "baud: unlimited"


def wait_for(text):
    return f"wait-serial: {json.dumps(text)}"


@given(
    spans=st.lists(
        st.tuples(st.integers(0, len(OUTPUT) - 1), st.integers(1, 1024)), min_size=1, max_size=6
    ),
    ordered=st.booleans(),
    delay_ms=st.sampled_from([0, 5, 20]),
)
def test_waits_search_like_str_find(pawl, spans, ordered, delay_ms):
    texts = [OUTPUT[start : start + size] for start, size in (sorted(spans) if ordered else spans)]
    name = pawl.scenario(CHATTER, [f"delay: {delay_ms}ms", *map(wait_for, texts)], head=UNPACED)
    position = 0
    for line, text in enumerate(texts, 4):
        position = OUTPUT.find(text, position)
        if position < 0:
            assert pawl.fails(name)["line"] == line
            return
        position += len(text)
    assert pawl.passes(name)["serial_bytes"] >= position


def test_every_byte_of_old_output_can_be_matched(pawl):
    pieces = [OUTPUT[start : start + 1000] for start in range(0, len(OUTPUT), 1000)]
    steps = ["delay: 1s", *map(wait_for, [*pieces, "\n"])]
    failure = pawl.fails(pawl.scenario(CHATTER, steps, head=UNPACED))
    assert (failure["line"], failure["seen"]) == (4 + len(pieces), "no output since the last match")


def test_reports_keep_the_end_of_long_output(pawl):
    test = pawl.passes(CHATTER)
    assert (test["serial"], test["serial_bytes"]) == (OUTPUT[-65536:], len(OUTPUT))


def test_plain_firmware_prints_all_its_output(pawl):
    assert pawl("run", CHATTER).stdout.startswith(OUTPUT + "PASS")


def test_long_input_arrives_whole(pawl):
    lines = [f"{number:0999}\n" for number in range(30)]
    steps = [f"write-serial: {json.dumps(''.join(lines))}"]
    test = pawl.passes(pawl.scenario(PUPPET, steps, head=UNPACED))
    assert test["serial"] == "echo ".join(["", *lines])


def test_input_that_is_never_read_times_out(pawl):
    steps = [f"write-serial: {{text: {'x' * 5000}, timeout: 1s}}"]
    failure = pawl.fails(pawl.scenario(CHATTER, steps))
    assert failure["expected"] == "room for more serial input within 1 s"
    assert failure["time_us"] == 1_000_000


def test_the_c_library_reads_and_writes_the_console(pawl, compiler):
    firmware = pawl.source("""
        int main(void)
        {
            for (int byte; (byte = getchar()) != '.';) {
                putchar(byte + 1);
            }
            fputs("!", stderr);
        }
    """)
    steps = ["delay: 1s", "write-serial: HA", "delay: 1s", "write-serial: L.", "wait-serial: IBM!"]
    assert pawl.passes(pawl.scenario(firmware, steps))["time_us"] == 2_000_000


def test_a_read_that_times_out_tells_what_it_took(pawl, target):
    code = """
        PAWL_TASK(reader, { PAWL_BRANCHES(2) race; pawl_uart *uart; char text[5]; })
        {
            PAWL_AWAIT(pawl_within(&self->race, pawl_ms(10),
                                   pawl_uart_read(self->uart, self->text, 4)));
            printf("took %u: %s.", (unsigned)pawl_uart_transferred(&self->race, 0, 4), self->text);
        }
        PAWL_END
        int main(void) { pawl_spawn(reader, 1, .uart = pawl_uart_console()); pawl_run(); }"""
    steps = ["write-serial: ABC", 'wait-serial: "took 3: ABC."']
    pawl.passes("--target", target, pawl.scenario(pawl.source(code), steps))


def test_a_read_that_a_select_never_starts_took_nothing(pawl):
    code = """
        static PAWL_SIGNAL(bool) stop;
        PAWL_TASK(reader, { PAWL_BRANCHES(2) race; pawl_uart *uart; char text[4]; })
        {
            pawl_signal_set(&stop, true);
            PAWL_AWAIT(pawl_select(&self->race, pawl_signal_wait(&stop, NULL),
                                   pawl_uart_read(self->uart, self->text, 4)));
            PAWL_ASSERT(pawl_uart_transferred(&self->race, 1, 4) == 0);
        }
        PAWL_END
        int main(void) { pawl_spawn(reader, 1, .uart = pawl_uart_console()); pawl_run(); }"""
    pawl.passes(pawl.source(code))


@pytest.mark.parametrize("start", ["", "\ufeff"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_text_that_a_comment_cuts_short_is_no_match(pawl, start, newline):
    firmware = pawl.source('int main(void) { puts("error #4"); }')

    def scenario(text):
        lines = [f"{start}name: é😀", f"firmware: {firmware}", "steps:", f"- wait-serial: {text}"]
        return pawl.write("t.yaml", newline.join(lines).encode())

    assert "t.yaml:4: YAML drops" in pawl.refuses(scenario("error #3"))
    pawl.passes(scenario("error # Any will do."))
    pawl.passes(scenario('"error #4" #Just this.'))
