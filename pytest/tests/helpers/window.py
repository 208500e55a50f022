"""Works `pawl panel` in a real window under Xvfb, for its tests and its benchmark."""

import json
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

# Only so that a hang ends.
TIMEOUT_SECONDS = 120

Point = tuple[int, int]

LIT, DARK, PRESSED = (0x4A, 0xDE, 0x8B), (0x16, 0x30, 0x1F), (0xFF, 0xC2, 0x4B)
LEFT, RIGHT, WHEEL_UP, WHEEL_DOWN = 1, 3, 4, 5


@contextmanager
def virtual_display(size: str = "1600x1000") -> Iterator[dict[str, str]]:
    """Starts Xvfb on a free display, and gives the variables that lead to it."""
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", f"{size}x24", "-dpi", "96", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        assert server.stdout
        try:
            # There is no graphics card, and SDL draws faster than an emulated one.
            yield {
                "DISPLAY": f":{int(server.stdout.readline())}",
                "DBUS_SESSION_BUS_ADDRESS": "disabled:",
                "SDL_RENDER_DRIVER": "software",
                "SDL_FRAMEBUFFER_ACCELERATION": "0",
            }
        finally:
            server.terminate()


@dataclass
class Frame:
    """A line of the transcript."""

    wall_us: int
    presses: int
    moving: bool
    time_us: int
    events: int
    texts: list[tuple[str, int, int, int, int]]

    @property
    def words(self) -> list[str]:
        return [text[0] for text in self.texts]

    def box(self, word: str, nth: int = 0) -> tuple[int, int, int, int]:
        boxes = [(x, y, width, height) for text, x, y, width, height in self.texts if text == word]
        assert boxes, f"{word!r} is not among {self.words}"
        return boxes[nth]

    def centre(self, word: str, nth: int = 0) -> Point:
        x, y, width, height = self.box(word, nth)
        return x + width // 2, y + height // 2

    def shows(self, *words: str) -> bool:
        """Whether these are drawn one after another."""
        shown = self.words
        return any(tuple(shown[i : i + len(words)]) == words for i in range(len(shown)))


class Window:
    def __init__(
        self, command: Sequence[str | Path], folder: Path, environment: Mapping[str, str]
    ) -> None:
        self.environment = environment
        self.presses = 0
        self.frames: list[Frame] = []
        path = folder / f"transcript-{time.monotonic_ns()}"
        self.process = subprocess.Popen(
            [*command, "--transcript", path], cwd=folder, env=environment
        )
        self.until(path.exists)
        self._transcript = path.open("rb")
        self._unread = b""
        self.rest()
        self.id = self.xdotool("search", "--onlyvisible", "--pid", self.process.pid).split()[0]
        self.xdotool("windowmove", self.id, 0, 0, "windowfocus", "--sync", self.id)

    def close(self) -> int:
        """As the window manager's close button would. Returns the exit status."""
        self._transcript.close()
        self.process.terminate()
        try:
            return self.process.wait(TIMEOUT_SECONDS)
        finally:
            self.process.kill()

    def until(self, condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not condition():
            assert self.process.poll() is None, "the panel has ended"
            assert time.monotonic() < deadline, self.frames[-1:]
            time.sleep(0.005)

    def wait(self, condition: Callable[[Frame], bool]) -> Frame:
        """The latest frame, once it has taken every press so far and meets the condition."""

        def is_met() -> bool:
            *lines, self._unread = (self._unread + self._transcript.read()).split(b"\n")
            self.frames += (Frame(**json.loads(line)) for line in lines)
            return any(it.presses >= self.presses and condition(it) for it in self.frames[-1:])

        self.until(is_met)
        return self.frames[-1]

    def rest(self) -> Frame:
        return self.wait(lambda frame: not frame.moving)

    def xdotool(self, *words: object, presses: int = 0) -> str:
        """`presses` counts keys going down, mouse buttons going down or up, and wheel notches."""
        self.presses += presses
        command = ["xdotool", *map(str, words)]
        return subprocess.check_output(command, env=self.environment, text=True)

    def send(self, *keys: str) -> None:
        """Presses and releases each, such as `p` or `shift+p`.

        With no delay, SDL would take a key that comes twice for one that is held down.
        """
        self.xdotool("key", "--delay=6", *keys, presses=sum(1 + it.count("+") for it in keys))

    def key(self, *keys: str) -> Frame:
        self.send(*keys)
        return self.rest()

    def mouse(self, action: str, point: Point, button: int = 1) -> Frame:
        """The action is `mousedown`, `mouseup` or `click`. Buttons 4 and 5 are the wheel."""
        presses = 2 if action == "click" and button < 4 else 1
        self.xdotool("mousemove", *point, action, button, presses=presses)
        return self.rest()

    def drag(self, start: Point, end: Point, button: int = 1) -> Frame:
        self.mouse("mousedown", start, button)
        return self.mouse("mouseup", end, button)

    def pixel(self, point: Point) -> tuple[int, ...]:
        """Red, green and blue, as the X server has them."""
        crop = "1x1+{}+{}".format(*point)
        command = ["import", "-silent", "-window", "root", "-crop", crop, "-depth", "8", "rgb:-"]
        return tuple(subprocess.check_output(command, env=self.environment))

    def status(self, key: str) -> int:
        """A number from the kernel's account of the panel's main thread."""
        lines = Path(f"/proc/{self.process.pid}/status").read_text().splitlines()
        return next(int(line.split()[1]) for line in lines if line.startswith(f"{key}:"))


def face(frame: Frame, name: str, scale: int = 1) -> Point:
    """A spot on the part that is drawn above that name, clear of its digit and its gleam."""
    x, y = frame.centre(name, -1)
    return x + 7 * scale, y - 30 * scale


def step_by(window: Window, duration: str) -> Frame:
    return window.key("d", *duration, "Return", "t")
