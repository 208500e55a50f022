"""What a scenario may say of parts, and how a step on one reads when it fails."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support import ROOT

THERMOSTAT = ROOT / "scenarios/thermostat"
CHIP = "type: i2c-registers, sda: 4, scl: 5"
FLASH = "type: spi-flash, sck: 18, mosi: 19, miso: 16"


def thermostat(pawl, *steps, head=""):
    """Its steps start at line 3."""
    lines = [f"extends: {THERMOSTAT}/thermostat.header.yaml", "steps:"]
    return pawl.write("test.yaml", "\n".join([*lines, *(f"  - {it}" for it in steps), head]))


def complaint(pawl, name):
    run = pawl("list", name)
    assert run.returncode == 2, run.stdout
    return run.stderr


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("type: i2c-register", "did you mean `i2c-registers`?"),
        (CHIP, "`address` is missing"),
        (f"{CHIP}, address: 0x90", "an I2C address has 7 bits"),
        (f"{CHIP}, address: 0x48", "the address 0x48 already belongs to `sensor`"),
        (f"{CHIP}, address: 9, width: 12", "`width` is 8 or 16"),
        (f"{CHIP}, address: 9, registers: [256]", "`registers` runs from 0x00 to 0xFF"),
        (f"{CHIP}, address: 9, registers: {{255: [1, 2]}}", "run past the end of `registers`"),
        ("type: i2c-registers, sda: 5, scl: 4, address: 9", "no controller has these pins"),
        (f"{FLASH}, cs: 17", "pin 17 already belongs to `log`"),
        (f"{FLASH}, cs: 18", "`new` has pin 18 twice"),
        (f"{FLASH}, cs: 3, size: 100KiB", "a power of two"),
        (f"{FLASH}, cs: 3, faults: {{stretch: 1}}", "only a part on I2C can stretch"),
        (f"{FLASH}, cs: 3, busy: true", "unknown key `busy`"),
        ("type: led, pin: 4", "pin 4 already belongs to `sensor`"),
        ("type: analog, pin: 3", "`pin` runs from 26 to 29"),
        ("type: analog, pin: 27, level: 2", "is not a voltage"),
        ("type: analog, pin: 27, level: 5V", "`level` runs from 0 V to 3.3 V"),
        ("type: pulses, pin: 3, rate: 1mHz", "is not a rate"),
        ("type: serial, tx: 0, rx: 1", "the second UART has TX on"),
        ("type: none.c", "cannot use the part `none.c`: No such file"),
    ],
)
def test_a_bad_part_is_refused_at_its_line(pawl, keys, words):
    message = complaint(pawl, thermostat(pawl, "delay: 1ms", head=f"parts:\n  new: {{{keys}}}"))
    assert message.startswith("test.yaml:5: ")
    assert words in message


@pytest.mark.parametrize(
    ("step", "words"),
    [
        ("set-control: {part-id: limiter, control: levels, value: 1V}", "did you mean `level`?"),
        ("set-control: {part-id: limiter, control: pin, value: 27}", "is fixed once the run"),
        (
            "set-control: {part-id: limiter, control: level, value: [0, 0]}",
            "one value, and no list",
        ),
        ("set-control: {part-id: limiter, control: level, value: 0, bounce: 1ms}", "can bounce"),
        ("set-control: {part-id: log, control: busy, value: 1}", "can be read, but not set"),
        ("set-control: {part-id: log, control: memory, at: 65536, value: 1}", "from 0 to 65535"),
        ("expect-control: {part-id: limiter, control: level, value: {}}", "needs a `min`"),
        ("expect-transfer: {part-id: fan}", "`fan` is on no I2C or SPI bus"),
        ("expect-transfer: {part-id: log, write: [..., 1]}", "not a whole number"),
        ("expect-pin: {pin: sensor, value: 1}", "`sensor` has no one `pin`"),
        ("set-pin: {pin: 4, value: 0}", "pin 4 is the `sda` of `sensor`"),
        ("expect-pin: {pin: 16, value: 1}", "use `inject-fault`"),
        ("expect-pwm: {pin: fan}", "`duty` is missing"),
        ("inject-fault: {part-id: sensor, fault: stuck}", "`for` is missing"),
        ("inject-fault: {part-id: sensor, fault: nak, for: 1ms}", "takes no `for`"),
        ("inject-fault: {part-id: sensor, fault: nak, times: 0}", "1 to"),
        ("write-serial: {part-id: log, text: a}", "is on no serial line"),
        ("wait-serial: {pattern: '{1..'}", "starts no range"),
        ("wait-serial: {pattern: '{2..1}'}", "ends below its start"),
        ('wait-serial: {pattern: "a\\n"}', "has a line break"),
        ("wait-serial: {pattern: a, text: a}", "either `text` or `pattern`"),
    ],
)
def test_a_bad_step_is_refused_at_its_line(pawl, step, words):
    message = complaint(pawl, thermostat(pawl, step))
    assert message.startswith("test.yaml:3: ")
    assert words in message


@pytest.mark.parametrize(
    ("step", "expected", "seen"),
    [
        (
            "expect-control: {part-id: display, control: registers, value: [20, {min: 23}]}",
            "`registers` of `display` at 0x01 is at least 0x17",
            "it is 0x16",
        ),
        (
            "wait-control: {part-id: limiter, control: level, value: {min: 1V, max: 2V}}",
            "`level` of `limiter` is 1 V to 2 V within 10 s",
            "it is 3.3 V",
        ),
        (
            "expect-transfer: {part-id: sensor, write: [0], read: [0x14]}",
            "next, a transfer with `sensor` within 10 s, write 00, read 14",
            "write 00, read 14 00",
        ),
        (
            "wait-transfer: {part-id: display, write: [1, any, ...], read: [], timeout: 200ms}",
            "a transfer with `display` within 200 ms, write 01 any ..., read nothing",
            "none; the last was write 00 14 16",
        ),
        (
            "expect-pwm: {pin: fan, duty: 0%, rate: 20kHz}",
            "pin 14 (fan) is high for 0% to 1% of each period, at 19.8 kHz to 20.2 kHz",
            "0% at 25 kHz",
        ),
        (
            "expect-pwm: {pin: 22, duty: 0%, tolerance: 0%}",
            "pin 22 (alarm) is high for 100% of each period, at any rate",
            "it carries no PWM",
        ),
        (
            "wait-serial: {pattern: 'ready, set to {..2} C', timeout: 0}",
            'a line like "ready, set to {..2} C" within 0 ms',
            '"ready, set to 22 C\\n"',
        ),
        (
            "wait-serial: {part-id: remote, text: saved, timeout: 20ms}",
            'serial output "saved" to remote within 20 ms',
            '"error\\n"',
        ),
    ],
)
def test_a_failure_says_what_was_expected_and_seen(pawl, step, expected, seen):
    ask = 'write-serial: {part-id: remote, text: "?\\n"}'
    failure = pawl.fails(thermostat(pawl, "delay: 1ms", ask, step))
    assert (failure["line"], failure["expected"], failure["seen"]) == (5, expected, seen)


@pytest.mark.parametrize("level", ["low", "high"])
def test_a_pin_under_pwm_has_neither_level(pawl, level):
    warm = "set-control: {part-id: sensor, control: registers, value: 0x1800}"
    test = thermostat(pawl, warm, "delay: 150ms", f"expect-pin: {{pin: fan, value: {level}}}")
    assert pawl.fails(test)["seen"].startswith("it has been under PWM since")


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("pawl_i2c_controller(4, 7, 100000);", "no controller has these pins"),
        ("pawl_gpio_output(5, 0); pawl_i2c_controller(4, 5, 100000);", "pin is already claimed"),
        (
            "pawl_i2c_controller(4, 5, 100000); pawl_i2c_controller(8, 9, 100000);",
            "already claimed",
        ),
        ("pawl_i2c_device_at(pawl_i2c_controller(4, 5, 100000), 0x90);", "has 7 bits"),
        ("pawl_pwm_output(2, 1000); pawl_pwm_output(3, 2000);", "shares its counter"),
        ("pawl_pwm_output(2, 1000); pawl_pwm_output(18, 1000);", "channel is already claimed"),
        ("pawl_adc_input(25);", "the analog pins are 26 to 29"),
        ("pawl_storage_read(pawl_storage_open(), 65535, bytes, 2);", "beyond the 64 KiB"),
        ("PAWL_BLOCK(pawl_uart_write(pawl_uart_open(8, 9, 19200), bytes, 1));", "baud rates"),
        ("FLASH(1); PAWL_BLOCK(pawl_spi_write(&it, bytes, 1));", "`log` is clocked in an SPI mode"),
        ("FLASH(0); PAWL_BLOCK(pawl_spi_write(&it, bytes, 1));", "command that it does not model"),
        (
            "FLASH(0); PAWL_BLOCK(pawl_all(&two, pawl_spi_read(&it, bytes, 1), "
            "pawl_spi_read(&it, bytes, 1)));",
            "give each task a copy",
        ),
    ],
)
def test_misuse_of_a_peripheral_fails_the_test(pawl, code, words):
    firmware = pawl.source(f"""
        #define FLASH(mode) \\
            pawl_spi_device it = pawl_spi_device_on(pawl_spi_controller(18, 19, 16), 17, 1e5, mode)
        uint8_t bytes[2];
        PAWL_BRANCHES(2) two;
        int main(void) {{ {code} }}
    """)
    parts = f"parts: {{log: {{{FLASH}, cs: 17}}, peer: {{type: serial, tx: 8, rx: 9, baud: 9600}}}}"
    failure = pawl.fails(pawl.scenario(firmware, ["delay: 1s"], head=parts))
    assert (failure["kind"], words in failure["message"]) == ("misuse", True), failure["message"]


def test_a_header_and_globs_add_up_and_the_header_is_no_test(pawl):
    pawl.source(
        'int a(void), b(void); int main(void) { printf("%d\\n", a() + b()); }', "app/main.c"
    )
    pawl.write("app/lib/a.c", "int a(void) { return A; }")
    pawl.write("app/lib/deep/b.c", "int b(void) { return B; }")
    pawl.write("app/lib/.hidden.c", "not C")
    pawl.write("app/base.header.yaml", "firmware: ['**/*.c']\ndefines: A=40\nbaud: 50")
    pawl.write("tests/my.header.yaml", "extends: ../app/base.header.yaml\nbaud: unlimited")
    pawl.write(
        "tests/one.yaml",
        "extends: my.header.yaml\nfirmware: ../app/main.c\ndefines: B=2\n"
        'steps: [wait-serial: "42"]',
    )
    assert pawl.passes(".")["file"] == "./tests/one.yaml"
    assert "this is a header" in pawl.refuses("tests/my.header.yaml")
    for text, words in [
        ("extends: ../tests/my.header.yaml", "in a circle"),
        ("firmware: '*.cc'", "app/base.header.yaml:1: cannot use the firmware `*.cc`: no file"),
        ("\nsteps: [delay: 0]", "app/base.header.yaml:2: a header has no `steps`"),
    ]:
        pawl.write("app/base.header.yaml", text.encode())
        assert words in pawl.refuses("tests")


ECHO = "int main(void) { for (;;) { putchar(getchar()); } }"
DECIMALS = st.integers(-3000, 3000).map(lambda it: it / 100)


@settings(max_examples=12)
@given(st.lists(DECIMALS, min_size=1, max_size=12), DECIMALS, DECIMALS)
def test_a_range_matches_the_first_line_whose_whole_number_lies_in_it(pawl, numbers, one, other):
    least, most = sorted([one, other])
    lines = "".join(f"{index} t={number}\r\n" for index, number in enumerate(numbers)) + "end\n"
    first = next((index for index, it in enumerate(numbers) if least <= it <= most), None)
    steps = [
        f"write-serial: {json.dumps(lines)}",
        f"wait-serial: {{pattern: '*{{{least}..{most}}}'}}",
    ]
    if first is not None:
        following = f"{first + 1} *" if first + 1 < len(numbers) else "end"
        steps += [f"wait-serial: {{pattern: '{following}'}}", "wait-serial: never"]
    failure = pawl.fails(pawl.scenario(pawl.source(ECHO), steps))
    assert failure["line"] == (4 if first is None else 6)


def test_a_pattern_finds_its_line_behind_much_output_and_not_in_the_tail_of_a_long_one(pawl):
    code = r'int main(void) { printf("%*sx\n%*s\nx 1\n", 4104, "", 900, ""); }'
    steps = ["delay: 1ms", "wait-serial: {pattern: 'x*'}", "wait-serial: {text: '1', timeout: 0}"]
    assert pawl.fails(pawl.scenario(pawl.source(code), steps, head="baud: unlimited"))["line"] == 5


@pytest.mark.parametrize(
    ("fault", "then"), [("nak, byte: 50", "300ms"), ("nak", "1ms"), ("stretch, for: 1ms", "1ms")]
)
def test_a_fault_that_no_transfer_meets_fails_at_its_line(pawl, fault, then):
    steps = ["delay: 50ms", f"inject-fault: {{part-id: sensor, fault: {fault}}}", f"delay: {then}"]
    report = pawl.fails(thermostat(pawl, *steps))["report"]
    assert "test.yaml:4" in report
    assert "a transfer with `sensor` meets this" in report
