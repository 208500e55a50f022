"""The plugin's fixtures, used as a project would use them, on every target."""

from datetime import timedelta

import pytest
from pytest_pawl import BadInput, Failed

from support import BUTTON_LED, PUPPET, ROOT, line_of

PARTS = {"key": {"type": "button", "pin": 2}, "lamp": {"type": "led", "pin": 4, "active": "low"}}
RACE = ROOT / "scenarios/races/check-then-sleep.c"

on_the_simulator = pytest.mark.pawl(targets="sim")


@pytest.fixture
def puppet(pawl_start):
    return pawl_start(PUPPET, parts=PARTS)


def test_a_reading_sees_the_reaction_to_the_last_step(puppet):
    puppet.advance("1ms")
    assert (puppet.pin(2), puppet.pin("lamp"), puppet.is_on("lamp")) == (1, 1, False)
    puppet.hold("key")
    assert (puppet.pin(2), puppet.pin("lamp"), puppet.is_on("lamp")) == (0, 0, True)
    assert puppet.read_serial().startswith("0@")
    puppet.release("key")
    assert puppet.read_serial().startswith("1@")
    assert puppet.read_serial() == ""
    puppet.set_pin(2, 0)
    puppet.step("expect-order", ["follower"])


def test_reading_a_pin_that_is_never_in_use_fails_at_the_end(puppet):
    with puppet.failing("step"):
        assert (puppet.pin(9), puppet.pin(10)) == (0, 0)
        puppet.set_pin(9, 1)
    assert "expected: pin 10, which the test reads, is in use" in puppet.failure.report
    assert "in use: pin 2 (key), pin 3, pin 4 (lamp), pin 9" in puppet.failure.report


def test_time_passes_only_in_steps(puppet):
    puppet.advance(timedelta(milliseconds=29))
    assert [puppet.pin(3), puppet.now] == [0, timedelta(milliseconds=29)]
    puppet.wait_pin(3, 1)
    assert puppet.time_us == pytest.approx(30_000, abs=250)
    assert puppet.task("wave").wakes_us == pytest.approx(40_000, abs=250)


def test_tasks_tell_what_they_wait_for(pawl_start):
    board = pawl_start(BUTTON_LED)
    assert {task.name: task.state for task in board.tasks} == {
        "counter": "waiting",
        "blinker": "waiting",
    }
    board.set_pin(16, 0)
    counter = board.task("counter")
    assert board.task("counter#1") == counter
    assert (counter.state, counter.priority) == ("sleeping", 1)
    assert (counter.code, counter.line) == ("pawl_sleep(pawl_ms(50))", line_of(BUTTON_LED, "Deaf"))


def test_text_stays_text(puppet):
    for text in ['"a": [b] # {c}\\n\t', "null", "é\x7f\x85\u2028\ufeff😀", "x" * 3000]:
        puppet.write_serial(text)
        puppet.write_serial("\n")
        puppet.wait_serial("\n")
        assert puppet.read_serial() == f"echo {text}\n"
    puppet.write_serial(b"\xff\x01\n")
    puppet.wait_serial(b"\xff\x01\n")
    assert puppet.serial_bytes.endswith(b"echo \xff\x01\n")


@on_the_simulator
def test_a_step_may_fill_several_batches(puppet):
    puppet.step("repeat", {"times": 2000, "steps": [{"press": {"part-id": "key", "for": "1ms"}}]})
    assert puppet.time_us == 2_000_000


def test_a_failed_step_is_blamed_by_its_line(puppet):
    with pytest.raises(BadInput, match="did you mean `delay`"):
        puppet.step("dealy", "1ms")
    puppet.advance("1ms")
    with puppet.failing("step"):
        puppet.wait_serial("never", timeout="5ms")
    assert "| - wait-serial: {text: never, timeout: 5ms}\n" in puppet.failure.report
    assert 'serial output "never" within 5 ms' in puppet.failure.report


@on_the_simulator
@pytest.mark.parametrize(
    ("slip", "message"),
    [
        (lambda it: it.advance(5), "the duration `5`"),
        (lambda it: it.advance(None), "cannot hold None"),
        (lambda it: it.press("lamp"), "`lamp` is not a button"),
        (lambda it: it.step("repeat", {"times": 2, "steps": [{"delay": "1s"}, 1]}), "a step"),
        (lambda it: it.pin(-1), "no pin `-1`"),
        (lambda it: it.is_on("lmap"), "the parts are: key, lamp"),
        (lambda it: it.task("worker"), "worker#1, worker#2"),
    ],
)
def test_bad_input_is_named_and_plays_nothing(puppet, slip, message):
    with pytest.raises(BadInput, match=message):
        slip(puppet)
    puppet.advance("1ms")
    assert puppet.time_us == 1000


@on_the_simulator
def test_firmware_that_cannot_start_is_bad_input(pawl_start, tmp_path):
    with pytest.raises(BadInput, match="cannot use the firmware"):
        pawl_start("absent.c")
    (tmp_path / "bad.c").write_text("int main(void) { return VALUE; }")
    with pytest.raises(BadInput, match="VALUE"):
        pawl_start(tmp_path / "bad.c")
    board = pawl_start(tmp_path / "bad.c", defines={"VALUE": 3})
    with board.failing("exit"):
        pass
    with pytest.raises(BadInput, match="has ended"):
        board.advance("1ms")


@pytest.mark.pawl(targets="qemu")
def test_limits_are_judged_at_the_end(pawl_start):
    board = pawl_start(BUTTON_LED, limits={"stack": 8})
    with board.failing("limit"):
        board.advance("1ms")


@pytest.mark.pawl(targets="sim", shards=2)
def test_a_search_is_one_shard(pawl_explore, pawl_shard):
    search = pawl_explore(RACE)
    assert search.result == "exhausted"
    assert f"This is shard {pawl_shard.number} of 2 (--shard)." in search.bounds


@pytest.mark.pawl(targets="sim", shards=1)
def test_a_search_that_is_incomplete_does_not_pass(pawl_explore):
    with pytest.raises(Failed, match="--schedules") as caught:
        pawl_explore(RACE, schedules=1, no_reductions=True)
    assert caught.value.failure.kind == "stopped"
    with pytest.raises(BadInput, match="--shedules"):
        pawl_explore(RACE, shedules=1)


def test_any_part_can_be_set_and_read(pawl_start):
    parts = {
        "sensor": {"type": "i2c-registers", "sda": 4, "scl": 5, "address": 0x48, "width": 16},
        "knob": {"type": "analog", "pin": 26},
        "fan": {"type": "led", "pin": 14},
        "remote": {"type": "serial", "tx": 8, "rx": 9, "baud": 9600},
    }
    board = pawl_start(*sorted(ROOT.glob("scenarios/thermostat/src/*.c")), parts=parts)
    board.set("knob", "level", "3.3V")
    board.set("sensor", "registers", [0x1900, 7], at=0)
    board.advance("150ms")
    assert (board.get("knob", "level"), board.get("fan", "brightness")) == (3.3, 75.0)
    assert board.get("fan", "on") is True
    assert board.get_list("sensor", "registers", count=256) == [0x1900, 7] + [0] * 254
    board.write_serial("set 24\n", part="remote")
    board.wait_serial("saved\n", part="remote")
    with pytest.raises(BadInput, match="run past the end of `registers`"):
        board.get_list("sensor", "registers", at=250, count=7)
    with pytest.raises(BadInput, match="`sensor` has no one `pin`"):
        board.pin("sensor")
