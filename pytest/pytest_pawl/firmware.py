"""Running firmware, as a test sees it. Each method only words a step for the player."""

import base64
import codecs
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from pytest_pawl.errors import BadInput, Failed, Failure
from pytest_pawl.link import Link
from pytest_pawl.notation import Duration, flow

__tracebackhide__ = True

Pin = int | str
Level = int | str
Text = str | bytes
Value = int | str | timedelta


@dataclass(frozen=True)
class Task:
    """A task or a thread."""

    name: str
    state: str  # ready, running, preempted, waiting, sleeping or finished
    priority: int
    code: str  # Its latest await.
    file: str
    line: int
    wakes_us: int | None
    is_thread: bool
    inherits: bool  # It runs above its priority, for the sake of a waiter.
    stack_used: int | None  # Bytes at most, of a thread on a device.


class Firmware:
    """Its clock runs only during a step. A reading first lets it do all that is due."""

    def __init__(self, link: Link) -> None:
        self.link = link
        self.failure: Failure | None = None
        self.caveats: list[str] = []
        self.time_us = 0
        self._was_expected = False
        self._has_passed = False
        self._view: Any = None
        self._values: list[Any] = []
        self._output = bytearray()
        self._read = 0
        self._pins_read: set[int] = set()
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")

    # Acting

    def step(self, name: str, value: object) -> None:
        """Plays any step of a scenario."""
        line = f"{flow(name)}: {flow(value)}"
        self._ask(line, line)

    def advance(self, duration: Duration) -> None:
        self.step("delay", duration)

    def set_pin(self, pin: Pin, value: Level, *, bounce: Duration | None = None) -> None:
        self.step("set-pin", {"pin": pin, "value": value, "bounce": bounce})

    def press(
        self, part: str, duration: Duration | None = None, *, bounce: Duration | None = None
    ) -> None:
        self.step("press", {"part-id": part, "for": duration, "bounce": bounce})

    def hold(self, part: str, *, bounce: Duration | None = None) -> None:
        self._set_pressed(part, True, bounce)

    def release(self, part: str, *, bounce: Duration | None = None) -> None:
        self._set_pressed(part, False, bounce)

    def set(
        self, part: str, control: str, value: Value | Sequence[Value], *, at: int | None = None
    ) -> None:
        """Sets a part's control; or values of one that is a list, from the index `at` on."""
        self.step("set-control", {"part-id": part, "control": control, "at": at, "value": value})

    def write_serial(
        self, text: Text, *, part: str | None = None, timeout: Duration | None = None
    ) -> None:
        self.step("write-serial", {"text": text, "part-id": part, "timeout": timeout})

    def wait_serial(
        self, text: Text, *, part: str | None = None, timeout: Duration | None = None
    ) -> None:
        self.step("wait-serial", {"text": text, "part-id": part, "timeout": timeout})

    def wait_pin(self, pin: Pin, value: Level, *, timeout: Duration | None = None) -> None:
        self.step("wait-pin", {"pin": pin, "value": value, "timeout": timeout})

    # Reading

    @property
    def now(self) -> timedelta:
        """The virtual time since entry to `main`."""
        return timedelta(microseconds=self.time_us)

    def pin(self, pin: Pin) -> int:
        """The level, 0 or 1, of a pin by its number or its part's name."""
        number: int = self._part(pin)["pin"] if isinstance(pin, str) else pin
        levels: list[int] = self._look()["pins"]
        if number not in range(len(levels)):
            raise BadInput(f"there is no pin `{pin}`; pins run from 0 to {len(levels) - 1}")
        if number not in self._pins_read:
            # The test will judge the level, so the run fails if the pin never comes into use.
            view = self._view
            self._ask(f"read {number}", f"expect-pin: {{pin: {number}, value: {levels[number]}}}")
            self._view = view
            self._pins_read.add(number)
        return levels[number]

    def get(self, part: str, control: str, *, at: int | None = None) -> Any:
        """A part's control. One that has a unit is a float: volts, hertz, seconds or percent."""
        return self._get({"part-id": part, "control": control, "at": at})[0]

    def get_list(self, part: str, control: str, *, at: int = 0, count: int) -> list[Any]:
        """So many values of a control that is a list."""
        return self._get({"part-id": part, "control": control, "at": at, "count": count})

    def is_on(self, part: str) -> bool:
        self.pin(part)
        return bool(self._part(part)["on"])

    @property
    def serial_bytes(self) -> bytes:
        """All output so far. It can still be read once the run has ended."""
        if self.link.is_open:
            self._look()
        return bytes(self._output)

    @property
    def serial(self) -> str:
        return self.serial_bytes.decode(errors="replace")

    def read_serial(self) -> str:
        """The output since the last call of this."""
        if self.link.is_open:
            self._look()
        start, self._read = self._read, len(self._output)
        return self._decoder.decode(self._output[start:])

    @property
    def tasks(self) -> list[Task]:
        return [Task(**fields) for fields in self._look(at_tasks=True)["tasks"]]

    def task(self, name: str) -> Task:
        """`worker`, or `worker#2` in a pool."""
        tasks = self.tasks
        named = [task for task in tasks if name in (task.name, f"{task.name}#1")]
        if len(named) != 1:
            names = ", ".join(task.name for task in tasks) or "none"
            raise BadInput(f"{len(named)} tasks are named `{name}`; the tasks are: {names}")
        return named[0]

    # Starting and ending

    def await_start(self) -> None:
        self._take(self.link.hear())

    def finish(self) -> None:
        """Ends the run and judges it, as the end of the test would. A caught failure counts."""
        if self.link.is_open:
            self._look()
            self._take(self.link.end())
        if self.failure and not self._was_expected:
            raise Failed(self.failure)
        if not self.failure and not self._has_passed:
            raise BadInput("the firmware's run broke off without a verdict")

    @contextmanager
    def failing(self, kind: str) -> Iterator[None]:
        """Requires a failure of that kind by the end of the block, which ends the run."""
        try:
            yield
            self.finish()
        except Failed as error:
            if error.failure is not self.failure or error.failure.kind != kind:
                raise
            self._was_expected = True
        else:
            raise AssertionError(f"the firmware has not failed, where `{kind}` was expected")

    def _set_pressed(self, part: str, value: bool, bounce: Duration | None) -> None:
        fields = {"part-id": part, "control": "pressed", "value": value, "bounce": bounce}
        self.step("set-control", fields)

    def _get(self, request: dict[str, object]) -> list[Any]:
        self._ask(f"get {flow(request)}", "delay: 0us")
        return self._values

    def _part(self, name: str) -> Any:
        parts = self._look()["parts"]
        if name not in parts:
            raise BadInput(f"unknown part `{name}`; the parts are: {', '.join(parts) or 'none'}")
        if not parts[name]:
            raise BadInput(f"`{name}` has no one `pin`; give the pin's number")
        return parts[name]

    def _look(self, at_tasks: bool = False) -> Any:
        # Only on demand: between two steps it would hide the reaction from an `expect-order`.
        if self._view is None or (at_tasks and "tasks" not in self._view):
            self._ask("look" if at_tasks else "glance", "delay: 0us")
        return self._view

    def _ask(self, line: str, recorded: str) -> None:
        if self.failure and not self._was_expected:
            raise Failed(self.failure)
        if not self.link.is_open:
            raise BadInput("the firmware's run has ended")
        self._take(self.link.ask(line, recorded))

    def _take(self, answer: Any) -> None:
        self.time_us = answer["time_us"]
        self._output += base64.b64decode(answer["output"])
        self._view = answer.get("view")
        self._values = answer.get("values", [])
        self.caveats = answer.get("caveats", [])
        self._has_passed = answer["result"] == "passed"
        if answer["result"] == "failed":
            self.failure = Failure.from_json(answer["failure"])
            raise Failed(self.failure)
