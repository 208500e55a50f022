"""The thermostat on every target; and the search among faults, torn writes and users' parts."""

import json
import shutil

import pytest

from devices import HARNESS, MODEL
from exploring import PASSES, explore, finds, outcome, program, replays
from support import ROOT

THERMOSTAT = ROOT / "scenarios/thermostat"
SENSOR = "type: i2c-registers, sda: 4, scl: 5, address: 0x48"


@pytest.fixture
def plant(pawl):
    """Copies the thermostat, with one change to one of its files."""

    def change(name, old, new):
        shutil.copytree(THERMOSTAT, pawl.folder, dirs_exist_ok=True)
        text = (THERMOSTAT / name).read_text()
        assert old in text
        pawl.write(name, text.replace(old, new))

    return change


def test_the_thermostat_passes(pawl, target, plant):
    plant("cooling.yaml", "explore: true", "")
    names = ["cooling.yaml", "remote.yaml", "faults.yaml"]
    assert pawl.report("--target", target, *names)["passed"] == len(names)


@pytest.mark.parametrize("name", ["cooling", "flaky_bus", "power_cut"])
def test_the_thermostat_passes_its_search(pawl, name):
    pawl.passes(THERMOSTAT / f"{name}.yaml")


def test_on_a_board_the_result_says_that_parts_stood_in(pawl):
    (caveat,) = pawl.passes(*HARNESS, THERMOSTAT / "faults.yaml")["caveats"]
    assert "stood in above the drivers" in caveat


def test_two_faults_are_placed_so_that_they_raise_a_hasty_alarm(pawl, plant):
    plant("src/main.c", "FAILURES_FOR_ALARM = 3", "FAILURES_FOR_ALARM = 2")
    finding = finds(pawl, "flaky_bus.yaml")
    assert finding["interruptions"] == 2
    assert sorted(it.strip() for it in finding["story"] if "the transfer" in it) == [
        "sensor does not acknowledge the transfer that begins",
        "sensor stretches the clock of the transfer that begins",
    ]
    again = finds(pawl, "flaky_bus.yaml", "--token", finding["token"], command="replay")
    assert again["story"] == finding["story"]


TRUSTS_ONE_READING = """
    int main(void)
    {
        pawl_i2c_device sensor = pawl_i2c_device_at(pawl_i2c_controller(4, 5, 400000), 0x48);
        for (unsigned count = 0; count < LAST; count++) {
            uint8_t byte = 0;
            const unsigned result = PAWL_BLOCK(pawl_i2c_write_read(&sensor, "", 1, &byte, 1));
            const bool is_trusted = result == PAWL_IO_OK || (count == CARELESS && result == ANY);
            PAWL_ASSERT(byte == 7 || !is_trusted);
            PAWL_BLOCK(pawl_sleep(pawl_ms(100)));
        }
    }
"""


@pytest.mark.parametrize(
    ("fault", "result", "last", "careless", "target_name"),
    [
        ("nak", "NO_DEVICE", 4, 0, "m33"),
        ("nak", "REFUSED", 4, 2, "m33"),
        ("stuck", "STUCK", 20, 19, "m33"),
        ("stretch", "STUCK", 4, 3, "pico2-model"),
    ],
)
def test_a_fault_is_placed_at_any_transfer(pawl, fault, result, last, careless, target_name):
    head = f"parts:\n  it: {{{SENSOR}, registers: [7], faults: {{{fault}: 1, for: 150ms}}}}"
    name = pawl.write(
        "test.yaml", f"firmware: {program(pawl, TRUSTS_ONE_READING)}\nexplore: true\n{head}"
    )
    words = [name, "--target", target_name, f"-DLAST={last}", f"-DCARELESS={careless}"]
    assert finds(pawl, *words, f"-DANY=PAWL_IO_{result}")["kind"] == "assert"
    if last == 4:
        assert outcome(pawl, *words, "-DANY=PAWL_IO_OK") == "exhausted"


SELDOM = """
    PAWL_TASK(poller, { pawl_i2c_device sensor; unsigned count; uint8_t byte; })
    {
        for (;;) {
            PAWL_AWAIT(pawl_i2c_read(&self->sensor, &self->byte, 1));
            if (++self->count % 300 == 0) {
                PAWL_AWAIT(pawl_i2c_write(&self->sensor, "", 1));
                PAWL_ASSERT(pawl_io_ok());
            }
            PAWL_AWAIT(pawl_sleep(pawl_ms(100)));
        }
    }
    PAWL_END
    int main(void)
    {
        pawl_spawn(poller, 1, pawl_i2c_device_at(pawl_i2c_controller(4, 5, 400000), 0x48));
        pawl_run();
    }
"""


def test_a_fault_is_placed_at_a_transfer_that_endless_firmware_makes_twice_a_minute(pawl):
    head = f"parts:\n  it: {{{SENSOR}, faults: {{nak: 1}}}}"
    name = pawl.write("test.yaml", f"firmware: {program(pawl, SELDOM)}\nexplore: true\n{head}")
    assert finds(pawl, name)["kind"] == "assert"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("SECTORS = 2", "SECTORS = 1"),
        ("found.word == ~found.complement", "found.word != UINT32_MAX"),
        ("found.word == ~found.complement", "found.complement != UINT32_MAX"),
    ],
)
def test_a_torn_write_or_erase_of_the_storage_is_found(pawl, plant, old, new):
    plant("src/settings.c", old, new)
    assert any("the power fails" in it for it in finds(pawl, "power_cut.yaml")["story"])


WRITES_A_RECORD = """
    int main(void)
    {
        pawl_spi_device flash = pawl_spi_device_on(pawl_spi_controller(2, 3, 4), 5, 8000000, 0);
        uint8_t bytes[4];
        PAWL_BLOCK(pawl_spi_write_read(&flash, "\\3\\0\\0", 4, bytes, 4));
        printf("%02x%02x%02x%02x\\n", bytes[0], bytes[1], bytes[2], bytes[3]);
        PAWL_ASSERT(bytes[0] != 0 || bytes[2] != TORN);
        if (bytes[0] == 0xFF) {
            pawl_test_power_cut(CUTS);
            PAWL_BLOCK(pawl_spi_write(&flash, "\\6", 1));
            PAWL_BLOCK(pawl_spi_write(&flash, "\\2\\0\\0\\0\\0\\0\\0", 8));
        }
        PAWL_BLOCK(pawl_sleep(pawl_ms(10)));
    }
"""
FLASH = "parts:\n  it: {type: spi-flash, sck: 2, mosi: 3, miso: 4, cs: 5, program-time: 4ms}"


@pytest.mark.parametrize(
    ("torn", "expected"), [(0xFF, "assert"), (0xAA, "assert"), (1, "exhausted")]
)
def test_a_write_to_an_spi_flash_is_torn_at_each_byte(pawl, torn, expected):
    firmware = program(pawl, WRITES_A_RECORD)
    name = pawl.write("test.yaml", f"firmware: {firmware}\nexplore: true\n{FLASH}")
    assert outcome(pawl, name, f"-DTORN={torn}", "-DCUTS=1") == expected


@pytest.mark.parametrize(("reset", "left"), [("power", "0000aaff"), ("pin", "00000000")])
def test_a_step_tears_a_write_as_far_as_it_has_got_and_only_if_it_cuts_the_power(pawl, reset, left):
    steps = ["delay: 2500us", "set-pin: {pin: 9, value: z}", f"reset: {reset}"]
    steps += ["delay: 5ms", "reset: pin"] if reset == "pin" else []
    name = pawl.scenario(
        program(pawl, WRITES_A_RECORD), [*steps, f"wait-serial: '{left}'"], head=FLASH
    )
    pawl.passes(name, "--target", "m33", "-DTORN=1", "-DCUTS=0")


ERASES_AND_GOES_ON = """
    int main(void)
    {
        pawl_spi_device flash = pawl_spi_device_on(pawl_spi_controller(2, 3, 4), 5, 4000000, 0);
        static uint8_t status[2], next[] = {COMMAND, 0, 0, 0, 7};
        PAWL_BLOCK(pawl_spi_write(&flash, "\\6", 1));
        PAWL_BLOCK(pawl_spi_write(&flash, "\\x20\\0\\0\\0", 4));
        for (int polls = 0; polls < POLLS && (!polls || status[1] & 1); polls++) {
            PAWL_BLOCK(pawl_sleep(pawl_ms(60)));
            PAWL_BLOCK(pawl_spi_write(&flash, "\\6", 1));
            PAWL_BLOCK(pawl_spi_exchange(&flash, "\\5", status, 2));
        }
        PAWL_BLOCK(pawl_spi_write(&flash, next, 5));
    }
"""


@pytest.mark.parametrize("command", [0x02, 0x03, 0x20], ids=["write", "read", "erase"])
def test_a_driver_that_does_not_wait_for_a_worn_flash_is_found(pawl, command):
    head = "parts:\n  it: {type: spi-flash, sck: 2, mosi: 3, miso: 4, cs: 5}"
    name = pawl.scenario(program(pawl, ERASES_AND_GOES_ON), ["delay: 500ms"], head=head)
    hasty = [f"-DCOMMAND={command}", "-DPOLLS=6"]
    finding = finds(pawl, name, *hasty)
    assert "is still busy" in finding["message"]
    assert replays(pawl, name, finding, *hasty)
    assert outcome(pawl, name, *hasty, "--typical-flash") in PASSES
    assert outcome(pawl, name, f"-DCOMMAND={command}", "-DPOLLS=7") in PASSES


TIMEOUT_RACE = """
    static PAWL_BRANCHES(2) race;
    int main(void)
    {
        pawl_i2c_device sensor = pawl_i2c_device_at(pawl_i2c_controller(4, 5, 1000000), 0x48);
        pawl_spi_device none = pawl_spi_device_on(pawl_spi_controller(18, 19, 16), 17, 4000000, 0);
        static uint8_t bytes[34];
        const unsigned result = PAWL_BLOCK(pawl_within(&race, pawl_us(LIMIT), TRANSFER));
        PAWL_ASSERT(result == PAWL_IO_OK ? bytes[33] : pawl_timed_out(&race) && !bytes[33]);
        PAWL_ASSERT(PAWL_BLOCK(TRANSFER) == PAWL_IO_OK && bytes[33]);
    }
"""


@pytest.mark.parametrize(
    ("transfer", "limit"),
    [("pawl_i2c_read(&sensor,bytes,34)", 310), ("pawl_spi_read(&none,bytes,34)", 66)],
)
def test_the_real_drivers_stay_sound_where_a_timeout_meets_their_end(pawl, transfer, limit):
    head = f"parts:\n  it: {{{SENSOR}, registers: {{33: 7}}}}"
    name = pawl.write(
        "test.yaml", f"firmware: {program(pawl, TIMEOUT_RACE)}\nexplore: true\n{head}"
    )
    words = [f"-DTRANSFER={transfer}", f"-DLIMIT={limit}", "--preemptions=2", "--as-shipped"]
    assert explore(pawl, name, *MODEL, *words)["result"] == "exhausted"


MODEM = """
    #include <pawl/part.h>
    typedef struct { int32_t ready, lines, history[2]; } modem;
    static const pawl_control controls[] = {
        {PAWL_FIELD(modem, ready), .unit = PAWL_UNIT_PIN},
        {PAWL_FIELD(modem, lines), .access = PAWL_READ_ONLY},
        {PAWL_FIELD(modem, history), .least = 0, .most = 255},
        {0},
    };
    static bool hear(pawl_part *part, uint8_t byte)
    {
        modem *self = part->state;
        if (byte == '\\n') {
            self->lines++;
            pawl_part_wake_in(part, 1000);
        } else {
            self->history[self->lines % 2] = byte;
        }
        return true;
    }
    static void answer(pawl_part *part)
    {
        pawl_part_send(part, "OK\\n", 3);
        pawl_part_drive(part, (unsigned)((modem *)part->state)->ready, PAWL_DRIVE_LOW);
    }
    PAWL_PART({.name = "modem", .size = sizeof(modem), .controls = controls,
               .bus = PAWL_ON_SERIAL, .write = hear, .wake = answer});
"""
DIALS = """
    int main(void)
    {
        pawl_uart *uart = pawl_uart_open(4, 5, 115200);
        const pawl_input ready = pawl_gpio_input(2, PAWL_PULL_UP);
        char line[8];
        for (unsigned count = 0; count < 2; count++) {
            PAWL_BLOCK(pawl_uart_write(uart, count ? "B\\n" : "A\\n", 2));
            PAWL_BLOCK(pawl_uart_read_line(uart, line, sizeof line));
            PAWL_ASSERT(strcmp(line, "OK\\n") == 0 && !pawl_gpio_read(ready));
        }
        puts("done");
    }
"""


def dialling(pawl, part=MODEM):
    pawl.write("my parts/modem.c", part)
    history = "expect-control: {part-id: it, control: history, value: [65, 66]}"
    steps = ["wait-control: {part-id: it, control: lines, value: 2}", history, "wait-serial: done"]
    head = "parts:\n  it: {type: my parts/modem.c, tx: 4, rx: 5, ready: 2}"
    return pawl.scenario(program(pawl, DIALS), steps, head=head)


def test_a_users_part_runs_on_every_target(pawl, target):
    pawl.passes(dialling(pawl), "--target", target)


def test_a_search_restores_a_users_part(pawl):
    report = explore(pawl, dialling(pawl), "--preemptions=2")
    assert (report["result"], report["schedules"] > 10) == ("exhausted", True)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("self->lines++;", "static int n; self->lines = ++n;", "it has the variable `n`"),
        ("self->lines++;", "self->line++;", "modem.c:13:"),
        ("self->lines++;", "void pawl_run(void); pawl_run();", "pawl_run"),
        (".size = sizeof(modem),", "", "its control `ready` is neither"),
        ("PAWL_PART(", "const pawl_part_kind kind = ((pawl_part_kind)", "it has no PAWL_PART"),
    ],
)
def test_a_bad_part_file_is_refused(pawl, old, new, words):
    message = pawl.refuses(dialling(pawl, MODEM.replace(old, new)))
    assert "test.yaml:7: cannot use the part `my parts/modem.c`" in message
    assert words in message


def test_traces_carry_the_transfers(pawl):
    for name in ["trace.json", "trace.vcd"]:
        pawl.passes(THERMOSTAT / "faults.yaml", "--trace", name)
    events = json.loads((pawl.folder / "trace.json").read_text())["traceEvents"]
    transfers = [it for it in events if it["name"] == "sensor"]
    assert [it["args"]["text"] for it in transfers[:2]] == ["write 00, read 14 00", "no device"]
    assert (transfers[0]["ts"], transfers[0]["dur"]) == (2, 135)
    assert {"ppm": 1_000_000, "hz": 25_000} in [it["args"] for it in events if it["ph"] == "C"]
    assert "$comment sensor: write 00, read 14 00 $end" in (pawl.folder / "trace.vcd").read_text()


def test_firmware_links_only_the_drivers_that_it_uses(pawl):
    def linked(code):
        run = pawl("flash", pawl.source(f"int main(void) {{ {code} }}"), "--output", "it.uf2")
        assert run.returncode == 0, run.stderr
        image = (pawl.folder / "it.uf2").read_bytes()
        bases = {"adc": 0x400A0000, "storage": 0x400E0000}
        return {name for name, base in bases.items() if base.to_bytes(4, "little") in image}

    assert linked("pawl_gpio_output(25, true);") == set()
    assert linked("pawl_adc_input(26); pawl_storage_open();") == {"adc", "storage"}
