"""The RP2350 port on its model: played, under the harness, alone, and against each rule."""

import random
import re
import subprocess
from pathlib import Path

import pytest

from devices import FAULTS, HARNESS, MODEL, TESTS, alone
from pico2_desk import model_of
from support import BUTTON_LED, ROOT, TIMEOUT_SECONDS, line_of

HOSTS = ["linux", "macos", "windows"]


def trial(pawl, name, **options):
    run = alone(pawl, TESTS / "alone.c", f"-DTRIAL={name}", **options)
    assert run.returncode == 0, run.stderr
    return run.stdout.decode(), run.stderr


# ---- Played from outside, and under the harness ----


@pytest.fixture(params=[MODEL, HARNESS], ids=["alone", "harness"])
def either(request):
    return request.param


@pytest.mark.parametrize("build", [[], ["--release"]])
def test_the_image_that_is_played_is_the_one_that_is_flashed(pawl, build):
    cache = pawl.folder / "played"
    pawl.passes(*MODEL, *build, BUTTON_LED.with_suffix(".yaml"), XDG_CACHE_HOME=str(cache))
    (played,) = cache.glob("pawl/*/firmware")
    assert pawl("flash", played, "--output", "played.uf2").returncode == 0
    assert pawl("flash", BUTTON_LED, *build, "--output", "flashed.uf2").returncode == 0
    assert (pawl.folder / "played.uf2").read_bytes() == (pawl.folder / "flashed.uf2").read_bytes()


@pytest.mark.parametrize(
    "test",
    [
        *(f"scenarios/{it}.yaml" for it in ["button_led", "dimmer", "modem", "overload"]),
        *(f"core/tests/scenarios/{it}.yaml" for it in ["gpio_edges", "thread_io", "uart"]),
        *(f"core/tests/firmware/{it}.c" for it in ["chance", "irq_nesting", "threads", "watchdog"]),
    ],
)
def test_the_harness_plays_over_its_link(pawl, test):
    pawl.passes(*HARNESS, ROOT / test)


@pytest.mark.parametrize("cable", [*HOSTS, "uart"])
def test_dma_on_every_cable(pawl, cable):
    pawl.passes(*HARNESS, TESTS / "dma.yaml", PAWL_MODEL_CABLE=cable)


def test_dma_on_the_wire(pawl):
    pawl.passes(*MODEL, TESTS / "dma.yaml")


def test_a_year_is_skipped_and_keeps_its_microseconds(pawl):
    source = pawl.source("int main(void) { PAWL_BLOCK(pawl_sleep(pawl_seconds(365 * 86400))); }")
    assert 0 <= pawl.passes(*MODEL, source)["time_us"] - 365 * 86400 * 10**6 < 50


def test_input_takes_its_time_on_the_wire_and_a_delay_includes_that(pawl):
    source = pawl.source("""
        int main(void)
        {
            for (int left = 100; left; left--) { getchar(); }
            printf("%d ms", (int)(pawl_now().us / 1000));
        }""")
    test = pawl.passes(*MODEL, pawl.scenario(source, ["write-serial: " + "x" * 100, "delay: 20ms"]))
    assert (test["serial"], test["time_us"] // 1000) == ("8 ms", 20)


@pytest.mark.parametrize("steps", [None, ["delay: 5ms"]])
def test_a_task_may_spin_until_dma_has_written(pawl, steps):
    source = pawl.source("""
        #include <pawl_rp2350.h>
        static volatile char to[20000];
        PAWL_TASK(copier, {})
        {
            PAWL_AWAIT(pawl_dma_copy(pawl_dma_channel(0), (char *)to, (char *)0x10100000, 20000));
        }
        PAWL_END
        PAWL_TASK(spinner, {}) { while (to[19999] == 77) {} }
        PAWL_END
        int main(void)
        {
            to[19999] = 77;
            pawl_spawn(copier, 2);
            pawl_spawn(spinner, 1);
            pawl_run();
        }""")
    pawl.passes(*MODEL, pawl.scenario(source, steps) if steps else source)


def test_an_unaligned_pair_of_words_crashes(pawl, either):
    source = pawl.source("""
        static _Alignas(8) char packet[16];
        static volatile int offset = 1;
        int main(void) { return *(volatile uint64_t *)(packet + offset) != 0; }""")
    assert "unaligned" in pawl.fails(*either, source)["message"]


def test_the_alarm_across_the_wrap_of_its_32_bits(pawl, either):
    steps = ["delay: 1ms", "set-pin: {pin: 16, value: 0}", "wait-serial: count 1"]
    steps.append("expect-blink: {pin: 25, on: 100ms, off: 100ms, times: 3}")
    pawl.passes(*either, pawl.scenario(BUTTON_LED, steps, head=f"start-time: {2**32 - 150000}us"))


def test_the_cycle_clock_through_its_wraps(pawl):
    pawl.passes(*MODEL, TESTS / "cycles.c")
    pawl.passes(*HARNESS, TESTS / "cycles.c")
    assert pawl.fails(*MODEL, TESTS / "cycles.c", "-DHANGS")["kind"] == "deadlock"
    assert b"agreed" in alone(pawl, TESTS / "cycles.c", ms=122000, cable="uart").stdout


@pytest.mark.parametrize(
    ("fault", "kind", "words"),
    [
        ("NULL_STORE", "crash", "null"),
        ("NULL_CALL", "crash", "jump"),
        ("NULL_IN_LIBRARY", "crash", "null"),
        ("WRITE_TO_CODE", "crash", "may not touch"),
        ("RECURSION", "crash", "stack overflow"),
        ("DIVISION", "crash", "division by zero"),
        ("IN_HANDLER", "crash", "null"),
        ("EMPTY_LOOP", "livelock", "loop"),
        ("MASKED_LOOP", "livelock", "masked"),
        ("SLEEP", "deadlock", "nothing is left"),
    ],
)
def test_a_fault_is_told_with_its_line(pawl, either, fault, kind, words):
    failure = pawl.fails(*either, FAULTS, f"-DFAULT={fault}", "--work-limit", 50)
    line = line_of(FAULTS, f"/* {fault} */")
    if (fault, either) == ("RECURSION", MODEL):
        line = line_of(FAULTS, "int descend(") + 1  # The harness knows only the call before.
    assert (failure["kind"], failure["line"]) == (kind, line)
    assert words in failure["message"]


def test_neither_the_harness_nor_usb_ends_the_firmwares_sleep(pawl):
    firmware = pawl.write(
        "asleep.c",
        "#include <pawl/pawl.h>\nint main(void) { pawl_wait_for_interrupt(); return 1; }",
    )
    scenario = pawl.scenario(firmware, ["delay: 1min", "set-pin: {pin: 1, value: 1}"])
    pawl.passes(*HARNESS, scenario)
    assert "carry the link" in pawl.refuses(*HARNESS, scenario, PAWL_MODEL_CABLE="uart")


def test_a_short_circuit(pawl, either):
    failure = pawl.fails(*either, pawl.scenario(BUTTON_LED, ["set-pin: {pin: 25, value: 1}"]))
    assert "short circuit" in failure["message"]


def test_a_dma_channel_has_one_owner(pawl):
    source = TESTS / "alone.c"
    failure = pawl.fails(*MODEL, source, "-DTRIAL=claim_dma_twice")
    assert failure["line"] == line_of(source, "SECOND CLAIM")
    assert f"alone.c:{line_of(source, 'FIRST CLAIM')}" in failure["report"]


def test_an_image_for_another_chip_is_refused(pawl):
    assert "for a Cortex-M" in pawl.refuses(*MODEL, pawl.scenario(pawl.program, ["delay: 1ms"]))


@pytest.mark.parametrize("waits", ["pawl_wait_for_interrupt();", "pawl_work(pawl_ms(30));"])
def test_a_hungry_watchdog_fails_the_test_on_time(pawl, target, waits):
    firmware = pawl.write(
        "hungry.c",
        f"#include <pawl/pawl.h>\nint main(void) {{ pawl_watchdog_start(pawl_ms(20)); {waits} }}",
    )
    failure = pawl.fails("--target", target, firmware)
    assert "watchdog was not fed" in failure["message"]
    assert 20000 < failure["time_us"] < 20050


# ---- Alone ----


@pytest.mark.parametrize("cable", ["linux", "uart"])
def test_the_reference_firmware_blinks_prints_and_sleeps(pawl, cable):
    run = alone(pawl, BUTTON_LED, ms=2000, cable=cable, pins=["16=0@100", "16=z@120"])
    assert (run.returncode, run.stdout) == (0, b"count 1\n")
    edges = re.findall(r"(\d+)\.\d+ ms\] GPIO25=(\d)", run.stderr)[1:]
    assert edges == [(str(100 * n), str(n % 2)) for n in range(1, 7)]
    assert float(re.search(r"awake for ([\d.]+) ms", run.stderr)[1]) < 10


@pytest.mark.parametrize("host", HOSTS)
def test_enumeration(pawl, host):
    log = alone(pawl, BUTTON_LED, cable=host).stderr
    replies = re.findall(r"USB 80 06 (\w{4}) \w{4} \d+: ok (.*)", log)
    longest = {value: bytes.fromhex(data) for value, data in sorted(replies)}
    assert longest["0100"].hex() == "120100020202004009120100000101020001"
    assert longest["0302"][2:].decode("utf-16-le") == "Pawl on Pico 2"
    parts, rest = [], longest["0200"]
    while rest:
        parts.append(rest[: rest[0]])
        rest = rest[rest[0] :]
    assert parts[0][2] == sum(map(len, parts)) == 67
    assert [part[5:7].hex() for part in parts if part[1] == 4] == ["0202", "0a00"]
    assert [part[2:5].hex() for part in parts if part[1] == 5] == ["810308", "020240", "820240"]
    assert "USB 21 22 0003 0000 0: ok" in log
    if host == "windows":
        assert "USB a1 21 0000 0000 7: ok 00 c2 01 00 00 00 08" in log


@pytest.mark.parametrize("cable", [*HOSTS, "uart"])
def test_an_echo_loses_nothing(pawl, cable):
    typed = random.Random(1).randbytes(64 * 40)
    run = alone(pawl, TESTS / "echo.c", "-DLATE_MS=50", ms=400, cable=cable, typed=typed)
    assert (run.returncode, run.stdout) == (0, typed), run.stderr
    # Windows resets both pipes while they are at DATA1.
    assert (cable == "windows") == ("USB 02 01 0000 0082 0: ok" in run.stderr)


def test_input_that_the_uart_cannot_hold_is_counted_and_starves_nobody(pawl):
    typed = bytes(3000)
    run = alone(pawl, TESTS / "echo.c", "-DLATE_MS=150", ms=400, cable="uart", typed=typed)
    assert run.stdout.endswith(b"input was lost\n")


def test_dma_at_the_wires_pace(pawl):
    typed = bytes(range(1, 101)) + b"part"
    run = alone(pawl, TESTS / "dma.c", cable="uart", typed=typed)
    assert run.stdout.endswith(b"FIFO.\n" + typed + b"|cancelled\n"), run.stderr


def test_a_cancelled_dma_write_tells_how_far_it_got(pawl):
    stars, count = re.fullmatch(
        r"(\*+)(\d+)\n", trial(pawl, "cancel_dma_write", cable="uart", ms=200)[0]
    ).groups()
    assert len(stars) == int(count) == pytest.approx(33 + 57, abs=1)  # The FIFO, and 5 ms.


@pytest.mark.parametrize("cable", ["linux", "uart"])
def test_printing_with_interrupts_masked(pawl, cable):
    output, _ = trial(pawl, "print_masked", cable=cable, ms=400)
    assert output == "".join(f"line {n}\n" for n in range(400))


def test_wfe_sleeps_unless_the_flag_is_set(pawl):
    output, log = trial(pawl, "sleep_on_events", cable="uart", ms=2000, pins=["16=0@1008"])
    first, second = map(int, re.fullmatch(r"(\d+) ms\n(\d+) ms, 2 interrupts\n", output).groups())
    assert first == 5
    assert 995 < second < 1008
    assert float(re.search(r"awake for ([\d.]+) ms", log)[1]) < 20


def test_an_interrupt_clears_the_exclusive_monitor(pawl):
    assert trial(pawl, "lose_exclusive_access")[0] == "strex gives 0, then 1\n"


def test_an_alarm_beyond_32_bits(pawl):
    output, _ = trial(pawl, "sleep_past_two_wraps", ms=4 * 3600 * 1000)
    assert int(output.split()[0]) < 10


def test_the_watchdog_resets_the_chip_and_says_so(pawl):
    output, log = trial(pawl, "starve_watchdog")
    assert output == "first start\nreset by the watchdog\n"
    (reset_ms,) = re.findall(r"([\d.]+) ms\] the watchdog resets", log)
    assert float(reset_ms) == pytest.approx(8.3 + 5 + 27 + 10, abs=1)


def test_a_crash_is_printed_and_1200_baud_still_works(pawl):
    assert "pawl: a trap or an illegal instruction\n  at address 0x1000" in trial(pawl, "crash")[0]
    run = subprocess.run(
        [model_of(pawl), "--terminal", pawl.folder / "alone.uf2"],
        input="",
        capture_output=True,
        text=True,
        timeout=TIMEOUT_SECONDS,
        check=True,
    )
    assert "restarts into its boot loader" in run.stderr


def test_the_peripherals_keep_all_their_state_in_one_struct(pawl):
    archive = model_of(pawl).with_name("libpawl-pico2-peripherals.a")
    symbols = subprocess.check_output(["objdump", "--syms", archive], text=True)
    # A sanitizer's own names start with an underscore.
    variables = re.findall(r" O \.(?:bss|data)(?!\.rel\.ro)\S*\s.* ([a-z]\S*)$", symbols, re.M)
    assert variables == ["chip"]


# ---- The model's rules ----

SETTLE = "s 100 0"
SYS_FROM_REF = "w 4001003c 0"
PLL_USB_OFF = "w 40010060 0 w 40058004 2d"
UART1_READY = f"w 40023000 8000000 {SETTLE} w 40078024 1"
PIN_2 = "w 40028014 5"
DMA_WAITS_FOR_UART0 = "w 50000000 40070000 w 50000004 20070000 w 50000008 4 w 5000000c 3a0041"
USB_OFF = "w 5011004c 20000000"
USB_ON = "w 5011204c 10000"
USB_AGAIN = f"m 0 0 {USB_OFF} {USB_ON} s 1000 0"


def usb_buffer(address, control):
    """Hands a buffer over in the proper two stores, and waits."""
    return f"w {address:x} {control:x} s 10 0 w {address:x} {control | 0x400:x} s 1000 0"


def release(block):
    return f"w 40023000 {block:x} s 10 0"


I2C_ON = f"{release(1 << 4)} w 4009001c 100 w 40090020 100 w 4009006c 1"

BREACHES = [
    ("r 50200000 0", "unknown register: the model has no block at 0x50200000"),
    (f"{I2C_ON} w 40090004 48", "I2C0 is set up while it is on"),
    (f"{I2C_ON} w 40090010 1", "I2C0 starts a transfer without its pins"),
    (f"{I2C_ON} r 40090010 0", "IC_DATA_CMD is read while nothing has been received"),
    (f"{release(1 << 4)} w 4009006c 1", "its spike filter or its hold time"),
    (f"{release(1 << 18)} w 40080000 7 w 40080004 2", "SPI0 is turned on with no prescaler"),
    (f"{release(1 << 18)} r 40080008 0", "SSPDR is read while nothing has been received"),
    (f"w 4001006c 800 {release(1)} w 400a0000 5", "the ADC is started before it is ready"),
    (f"w 4001006c 800 {release(1)} w 400a0000 1 s 100 0 w 400a0000 5", "while a pull"),
    ("w 143ef000 0", "a store to the flash, which is lost"),
    ("w 400b0034 1", "unknown register: TIMER0 has none at offset 0x34"),
    ("w 40078024 1", "UART1 UARTIBRD is touched while its block is in reset"),
    ("w 40023000 8000000 w 40078024 1", "UART1 UARTIBRD is touched while its block is in reset"),
    ("b 400b0040 1", "access of 8 bits"),
    ("w 400b0028 1", "TIMERAWL is written, but is read-only"),
    ("w 400b0040 10", "INTE is given the bits 0x10"),
    ("w e000ed10 2", "SCR is given the bits 0x2"),
    ("w e000e010 1", "no block at 0xe000e010"),
    ("w 40022000 80", "flash's pins are reset"),
    ("w 40108018 0 r 400b0028 0", "TIMER0 is unclocked"),
    ("w 4010801c b r 400b0028 0", "TIMER0 does not count microseconds"),
    ("w 40010048 0 r 40070018 0", "unclocked UART: UART0 is touched"),
    ("w 40010048 0 r 40020008 0", "unclocked UART: it never leaves reset"),
    ("w 40010060 0 r 40020008 0", "USBCTRL is unclocked"),
    ("w 40022000 4000", "clk_sys runs from a source that is stopped"),
    ("w 40048000 d1eaa0", "clk_ref runs from a source that is stopped"),
    ("w 40010040 100", "divider below 1"),
    ("w 4001003c 21", "glitches"),
    ("w 4005000c 51000", "clk_sys is 300 MHz"),
    ("w 40048000 fabaa1", "does not start a 12 MHz crystal"),
    ("w 4004800c 1 w 40048000 fabaa0", "less than 1 ms"),
    (f"{PLL_USB_OFF} w 40058008 c8 w 40058004 c", "PLL_USB has its VCO at 2400 MHz"),
    (f"{PLL_USB_OFF} w 40058008 f w 40058004 c", "PLL_USB FBDIV_INT is 15"),
    (f"{PLL_USB_OFF} w 40058000 3 w 40058004 c", "reference below 5 MHz"),
    ("w 4005800c 50000", "post divider of 0"),
    (
        f"{PLL_USB_OFF} {SYS_FROM_REF} w 40010030 0 w 40048000 d1eaa0 w 40058004 c",
        "before XOSC is stable",
    ),
    (f"{PIN_2} w d0000038 4", "isolated pad: GPIO2 is driven"),
    (f"{PIN_2} r d0000004 0", "isolated pad: GPIO2 is read"),
    ("w 40028248 400", "isolated pad: GPIO2 is listened to"),
    ("w 4003800c 16 w 40028248 400", "GPIO2 is listened to while its pad's input is off"),
    ("w 4003a004 100 w 40070000 41 s 1000 0", "isolated pad: GPIO0 serves a UART"),
    ("w 40070030 0 w 40070024 28 w 4007002c 70 w 40070030 301", "UART0 runs at 232"),
    (f"{UART1_READY} w 40078030 101", "UART1 is enabled with no divisor"),
    (f"{UART1_READY} w 4007802c 60 w 40078030 101", "not set to 8N1"),
    ("w 4007002c 70", "format changed while it is enabled"),
    (f"{UART1_READY} w 40078000 41", "written while the UART is off"),
    ("w 40070000 41 " * 34, "FIFO is full"),
    ("r 40070000 0", "read while nothing has been received"),
    ("w 50000048 1 w 5000004c 7e0001", "CHAIN_TO"),
    ("w 50000008 1 w 5000000c 1", "paced by request 0"),
    ("w 50000000 20000001 w 50000008 1 w 5000000c 7e0009", "not aligned"),
    ("w 5000000c 7e0001", "count of 0"),
    (f"{DMA_WAITS_FOR_UART0} w 50000004 0", "set up while it is busy"),
    (f"{DMA_WAITS_FOR_UART0} w 50000464 1", "erratum E5"),
    ("w 400d8004 1000 w 400da000 40000000", "PSM WDSEL"),
    ("w 40108030 0 w 400da000 40000000", "WATCHDOG is unclocked"),
]

USB_BREACHES = [
    ("w 40022000 10000000 r 50100000 0", "USB's memory is touched while its block is in reset"),
    ("w 50100090 8401", "AVAILABLE within 12 cycles"),
    (f"{USB_OFF} w 40010064 20000 {USB_ON}", "clk_usb at 24000 kHz"),
    (f"{USB_OFF} {SYS_FROM_REF} {USB_ON}", "erratum E12"),
    ("w 50112040 4", "PHY isolated"),
    ("w 5011204c 8000", "pull-downs on"),
    ("w 50110078 0", "without VBUS"),
    (f"m 0 0 {usb_buffer(0x50100090, 0xA001)}", "endpoint 2 IN is at DATA1, and the host at DATA0"),
    (f"m 0 0 {usb_buffer(0x50100090, 0x0001)}", "wrong FULL bit"),
    (f"m 0 0 w 50100010 a8000190 {usb_buffer(0x50100090, 0x8001)}", "has its buffer at 0x190"),
    (f"{USB_AGAIN} s ffffff 0", "80 06 gets no answer in its setup stage"),
    (f"w 50110000 0 {USB_AGAIN} w 50110068 3 w 50100080 800 s 1000 0", "0100 is stalled"),
    (f"w 50110000 0 {USB_AGAIN} {usb_buffer(0x50100080, 0x8012)}", "0 IN is at DATA0"),
]


@pytest.mark.parametrize(
    ("cable", "commands", "words"),
    [("uart", *breach) for breach in BREACHES] + [("linux", *breach) for breach in USB_BREACHES],
    ids=[words for _, words in BREACHES + USB_BREACHES],
)
def test_each_rule_fires(pawl, cable, commands, words):
    run = alone(pawl, TESTS / "poke.c", ms=600, cable=cable, typed=f"{commands} .".encode())
    assert run.returncode == 1
    assert words in run.stderr.splitlines()[-1]


def test_the_same_pokes_done_properly_break_no_rule(pawl):
    commands = f"{UART1_READY} w 4007802c 70 w 40078030 101 w 40078000 41 {DMA_WAITS_FOR_UART0}"
    commands += f" w 50003010 1 w 50000464 1 w 4003800c 52 {PIN_2} w d0000038 4 ."
    run = alone(pawl, TESTS / "poke.c", cable="uart", typed=commands.encode())
    assert (run.returncode, run.stdout) == (0, b"done\n"), run.stderr


@pytest.mark.parametrize(
    ("commands", "words"),
    [("w 400b0034 1", "unknown register"), ("w 40022000 4000", "clk_sys runs from")],
)
def test_a_broken_rule_fails_the_test_at_the_firmwares_line(pawl, either, commands, words):
    source = TESTS / "poke.c"
    steps = [f"write-serial: {commands} .", "wait-serial: done"]
    failure = pawl.fails(*either, pawl.scenario(source, steps))
    assert failure["kind"] == "misuse"
    assert words in failure["message"]
    assert Path(failure["file"]).name == source.name
