"""`pawl flash` and `--target pico2`, from end to end against stand-in boards."""

import fcntl
import json
import signal
import struct
import subprocess

import pytest

from nested_pytest import run_pytest
from pico2_desk import STICK, Board, Desk, model_of
from processes import interrupt
from support import BUTTON_LED, ROOT, TIMEOUT_SECONDS

PICO2 = ("--target", "pico2")
SCENARIO = ROOT / "scenarios/button_led.yaml"
IMPATIENT = {"PAWL_PICO2_STARTUP": "1"}


@pytest.fixture(scope="session")
def fake_root(tmp_path_factory):
    library = tmp_path_factory.mktemp("preload") / "fake_root.so"
    source = ROOT / "tools/pico2/tests/fake_root.c"
    subprocess.run(["cc", "-shared", "-fPIC", source, "-o", library, "-ldl"], check=True)
    return library


@pytest.fixture(autouse=True)
def desk(pawl, fake_root):
    """Every test here sees this desk, and never the machine's own devices or its udisksctl."""
    (pawl.folder / pawl.write("bin/udisksctl", "#!/bin/sh\n")).chmod(0o755)
    own = {name: value for name, value in pawl.environment.items() if "PAWL_PICO2" not in name}
    pawl.environment = own | {
        "LD_PRELOAD": str(fake_root),
        "FAKE_ROOT": str(pawl.folder / "desk"),
        "ASAN_OPTIONS": own.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
        "PATH": f"{pawl.folder / 'bin'}:{own['PATH']}",
    }
    return Desk(pawl.folder / "desk")


@pytest.fixture
def board(pawl, desk):
    with Board(desk, model_of(pawl)) as running:
        yield running


def test_a_uf2_is_one_gapless_run_behind_the_erratum_block(pawl):
    assert pawl("flash", BUTTON_LED, "--output", "out.uf2").returncode == 0
    data = (pawl.folder / "out.uf2").read_bytes()
    first, *blocks = struct.iter_unpack("<8I256sI216xI", data)
    magic = (0x0A324655, 0x9E5D5157)
    assert first[:8] == (*magic, 0xA000, 0x10FFFF00, 256, 0, 2, 0xE48BFF57)
    assert first[8:] == (b"\xef" * 256, 0x9957E304, 0x0AB16F30)
    for number, block in enumerate(blocks):
        address = 0x10000000 + 256 * number
        assert block[:8] == (*magic, 0x2000, address, 256, number, len(blocks), 0xE48BFF59)
        assert block[9:] == (0, 0x0AB16F30)
    flash = b"".join(block[8] for block in blocks)
    boot_block = struct.unpack_from("<5I", flash, 68 * 4)
    assert boot_block == (0xFFFFDED3, 0x10210142, 0x1FF, 0, 0xAB123579)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["absent.c", "-o", "out.uf2"], "no such file"),
        ([ROOT / "scenarios", "-o", "out.uf2"], "a board holds one firmware"),
        ([ROOT / "core/tests/firmware/chance.c", "-o", "out.uf2"], "needs the harness"),
        ([ROOT / "core/tests/firmware/clock_power.c", "-o", "out.uf2"], "needs the harness"),
        ([BUTTON_LED, "-o", "firmware.c"], "would overwrite"),
        ([BUTTON_LED, "-o", "out.uf2", "--target", "qemu"], "not for qemu"),
        ([BUTTON_LED, "-o", "absent/out.uf2"], "absent/out.uf2"),
        ([BUTTON_LED], "no Pico 2 is connected"),
    ],
)
def test_flash_refuses_by_name(pawl, arguments, words):
    run = pawl("flash", *arguments)
    assert run.returncode == 2
    assert words in run.stderr
    assert not (pawl.folder / "out.uf2").exists()


def test_flash_copies_what_it_would_write_and_again_without_the_button(pawl, board):
    assert pawl("flash", BUTTON_LED, "--output", "out.uf2").returncode == 0
    assert pawl("flash", BUTTON_LED).returncode == 0
    assert board.images == [(pawl.folder / "out.uf2").read_bytes()]
    board.has_port.wait(TIMEOUT_SECONDS)
    pawl.passes(*PICO2, SCENARIO)


@pytest.mark.parametrize("cable", ["linux", "uart"])
def test_tests_follow_one_another_with_the_models_verdicts(pawl, desk, cable):
    wrong = pawl.scenario(BUTTON_LED, ["expect-pin: {pin: 25, value: 1}"])
    masked = 'int main(void) { for (;;) { __asm__("cpsid i; wfe"); } }'
    hung = pawl.scenario(pawl.write("hung.c", masked), ["delay: 1s"], "hung.yaml")
    tests = [SCENARIO, wrong, hung, ROOT / "core/tests/scenarios/uart.yaml"]
    tests.append(ROOT / "core/tests/firmware/timers.c")
    named = {"PAWL_PICO2_PORT": "/dev/ttyUSB0"} if cable == "uart" else {}
    with Board(desk, model_of(pawl), cable) as board:
        report = pawl.report(*PICO2, *tests, **named)["tests"]
    verdicts = [test["result"] for test in report]
    assert verdicts == ["passed", "failed", "failed", "passed", "passed"]
    assert len(board.images) == len(tests)
    modelled = pawl.report("--target", "pico2-model.harness", *tests)["tests"]
    assert [test["serial"] for test in report] == [test["serial"] for test in modelled]
    assert "interrupts masked" in report[2]["failure"]["message"]


def test_no_board(pawl):
    assert "no Pico 2 is connected" in pawl.refuses(*PICO2, SCENARIO)


@pytest.mark.parametrize("second", ["drive", "port"])
def test_several_boards(pawl, desk, second):
    first = desk.add_drive("fake1")
    desk.add_drive("fake2") if second == "drive" else desk.add_port("ttyACM1")
    assert "several boards" in pawl.refuses(*PICO2, SCENARIO)
    assert not list(first.parent.glob("*/*.uf2"))


def test_a_named_drive_picks_one_of_several(pawl, desk, board):
    other = desk.add_drive("fake2")
    pawl.passes(*PICO2, SCENARIO, PAWL_PICO2_DRIVE=str(board.drive))
    assert not list(other.glob("*.uf2"))


def test_no_other_drive_is_written_and_no_other_port_is_touched(pawl, desk):
    desk.add_drive("stick", STICK)  # It even holds a copy of the RP2350's file.
    older = desk.add_drive("rp2040", ("2e8a", "0003", "RP2 Boot"), chip="RPI-RP2")
    desk.add_port("ttyACM1", ("1209", "0001", "Another prototype"))
    assert "no Pico 2 is connected" in pawl.refuses(*PICO2, SCENARIO)
    assert str(older) in pawl.refuses(*PICO2, SCENARIO, PAWL_PICO2_DRIVE=str(older))
    assert not list(older.parent.glob("*/*.uf2"))


def test_an_unmounted_drive_is_mounted_or_named(pawl, desk):
    with Board(desk, model_of(pawl), mounted=False):
        assert "/dev/fake1 is not mounted" in pawl.refuses(*PICO2, SCENARIO, **IMPATIENT)
        line = desk.mount_line("fake1")
        pawl.write("bin/udisksctl", f"#!/bin/sh\nprintf '{line}' >{desk.mounts}\n")
        pawl.passes(*PICO2, SCENARIO)


def test_no_permission_for_the_drive(pawl, desk):
    (desk.add_drive("fake1") / "pawl.uf2.denied").touch()
    assert "drive" in (errors := pawl.refuses(*PICO2, SCENARIO))
    assert "Permission denied" in errors


def test_no_permission_for_the_port(pawl, desk):
    desk.add_port("ttyACM0")
    (desk.root / "dev/ttyACM0.denied").touch()
    assert "ttyACM0: Permission denied; join the group" in pawl.refuses(*PICO2, SCENARIO)


def test_a_board_that_does_not_take_the_image(pawl, desk):
    desk.add_drive("fake1")
    assert "has not taken the image" in pawl.refuses(*PICO2, SCENARIO, **IMPATIENT)


def test_firmware_too_hung_to_enter_the_boot_loader(pawl, desk):
    desk.add_port("ttyACM0")
    assert "may be hung" in pawl.refuses(*PICO2, SCENARIO, **IMPATIENT)


def test_the_image_before_cannot_pass_for_this_one(pawl, board):
    board.keeps_first_image = True
    pawl.passes(*PICO2, SCENARIO)
    assert "another image" in pawl.refuses(*PICO2, ROOT / "core/tests/firmware/timers.c")


# The board's first 43 bytes accept and greet, and the run follows.
IN_THE_RUN = 60


def test_a_cable_pulled_in_the_run(pawl, board):
    board.from_board = lambda offset, byte: [byte] if offset < IN_THE_RUN else None
    assert "cable is pulled" in pawl.refuses(*PICO2, SCENARIO)


def test_a_board_that_falls_silent(pawl, board):
    board.from_board = lambda offset, byte: [byte] if offset < IN_THE_RUN else []
    failure = pawl.fails(*PICO2, SCENARIO, PAWL_PICO2_SILENCE="1")
    assert failure["kind"] == "livelock"
    assert "silent for 1 s" in failure["message"]


@pytest.mark.parametrize("noise", [lambda byte: [byte ^ 4], lambda byte: [byte, 0]])
def test_noise_from_the_board(pawl, board, noise):
    board.from_board = lambda offset, byte: noise(byte) if offset == IN_THE_RUN else [byte]
    assert "a damaged frame has come" in pawl.refuses(*PICO2, SCENARIO)


def test_noise_towards_the_board(pawl, board):
    board.to_board = lambda offset, byte: [byte ^ (byte == ord("c"))]  # In "count 1".
    assert "the board has received a damaged frame" in pawl.refuses(*PICO2, SCENARIO)


def test_a_rattle_before_the_run_is_no_noise(pawl, board):
    board.from_board = lambda offset, byte: [byte] if offset else [0, 255, byte]
    board.to_board = lambda offset, byte: [byte] if offset else [*b"AT\r", byte]
    pawl.passes(*PICO2, SCENARIO)


def test_gdb_is_refused(pawl):
    assert "--gdb cannot reach a real board" in pawl.refuses(*PICO2, "--gdb", SCENARIO)


def test_two_pytest_workers_take_turns_on_the_board(pawl, board):
    pawl.write(
        "test_it.py",
        f"""
        import pytest, pytest_pawl

        @pytest.mark.parametrize("level", [0, 1])
        def test_it(pawl_start, level):
            board = pawl_start({str(BUTTON_LED)!r})
            board.advance("10ms")
            board.set_pin(16, level)
            board.advance("10ms")
            assert board.pin(25) == 1 - level
            with pytest.raises(pytest_pawl.BadInput, match="one firmware at a time"):
                pawl_start({str(BUTTON_LED)!r})
        """,
    )
    assert list(run_pytest(pawl, "-n2", "--pawl-target=pico2").values()) == [("passed", "")] * 2
    assert len(board.images) == 2


def test_a_failed_test_with_two_runs_is_replayed_on_the_board(pawl, board):
    start = f"pawl_start({str(BUTTON_LED)!r})"
    pawl.write("test_it.py", f"def test_it(pawl_start): {start}.finish(); assert not {start}")
    ((outcome, report),) = run_pytest(pawl, "--pawl-target=pico2").values()
    assert (outcome, report.count("Replay: ")) == ("failure", 2)


@pytest.mark.parametrize("command", [("run", *PICO2), ("flash",)])
def test_a_command_waits_for_a_board_in_use(pawl, desk, board, command):
    with (desk.root / "tmp/pawl-board.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with pawl.start(*command, SCENARIO, TMPDIR=str(pawl.folder)) as waiting:
            assert "Waiting for the board" in waiting.stderr.readline()
            assert board.images == []
            lock.close()
            assert waiting.wait(TIMEOUT_SECONDS) == 0
    assert len(board.images) == 1


def test_a_board_plays_a_search_once_only_if_it_is_told_to(pawl, board):
    steps = ["delay: 1ms"]
    unnamed = pawl.scenario(BUTTON_LED, steps, head="explore: true")
    assert "a real board cannot be searched" in pawl.refuses(*PICO2, unnamed)
    named = pawl.scenario(BUTTON_LED, steps, head="explore: {targets: sim}")
    assert "played once" in pawl.passes(*PICO2, named)["search"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize("command", [("run", *PICO2), ("flash",)])
def test_a_signal_while_flashing_frees_the_board(pawl, desk, command, number):
    desk.add_drive("fake1")  # It never takes the image.
    with pawl.start(*command, SCENARIO) as run:
        interrupt(run, number, "pawl-pico2")
        assert run.stderr.read() == ""  # It has not waited to give up by itself.
    with (desk.root / "tmp/pawl-board.lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)


@pytest.mark.parametrize(("output", "result"), [(["-o", "out.uf2"], "passed"), ([], "error")])
def test_flash_answers_in_json(pawl, output, result):
    assert json.loads(pawl("flash", BUTTON_LED, "--json", *output).stdout)["result"] == result
