"""The plugin's options, from the command line or else the configuration file."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from pytest_pawl.errors import BadInput

BOARD = "pico2"


def add_options(parser: pytest.Parser) -> None:
    group = parser.getgroup("pawl", "Pawl firmware tests")
    for name, metavar, text in [
        ("target", "NAMES", "Where to run: some of those that `pawl targets` lists (default: sim)"),
        ("shards", "N", "Tests that share a search (default: one for each xdist worker)"),
        ("failures", "FOLDER", "Where failures leave their traces (default: pawl-failures)"),
        ("command", "PATH", "The pawl command (default: $PAWL, or else the one on PATH)"),
    ]:
        action = "append" if name == "target" else "store"
        group.addoption(f"--pawl-{name}", action=action, metavar=metavar, help=text)
        parser.addini(f"pawl_{name}", text)
    group.addoption("--pawl-release", action="store_true", help="Test the release build")
    parser.addini("pawl_files", "Patterns of scenario files", "args", ["test_*.yaml", "test_*.yml"])


@dataclass(frozen=True)
class Settings:
    targets: list[str]
    shards: int
    failures: Path
    command: str | None
    folder: Path  # Where pytest was started, and so what the paths in reports are relative to.
    words: tuple[str, ...]  # That end every command.
    has_targets: bool  # If the user has chosen none, a scenario may choose its own.

    def program(self) -> Path:
        """Looked for only when needed, since most projects that load the plugin do not use it."""
        found = shutil.which(self.command or "pawl") or (None if self.command else _installed())
        if not found:
            raise BadInput(
                f"cannot run `{self.command or 'pawl'}`: install Pawl and put it on PATH, "
                "or name the command with --pawl-command"
            )
        return Path(found).absolute()


KEY = pytest.StashKey[Settings]()


def _installed() -> str | None:
    """The command that `meson install` has put under the same prefix as this package."""
    prefixes = (path for path in Path(__file__).parents if (path / "share/pawl").is_dir())
    return next((shutil.which(f"{prefix}/bin/pawl") for prefix in prefixes), None)


def _targets(config: pytest.Config) -> list[str]:
    usual = "m33" if config.getoption("pawl_release") else "sim"
    given = config.getoption("pawl_target") or [config.getini("pawl_target") or usual]
    names = list(dict.fromkeys(" ".join(map(str, given)).replace(",", " ").split()))
    if not names:
        raise pytest.UsageError("--pawl-target: name some of those that `pawl targets` lists")
    return names


def _shards(config: pytest.Config) -> int:
    given = config.getoption("pawl_shards")
    workers = getattr(config, "workerinput", {}).get("workercount", 1)
    text = str(config.getini("pawl_shards") or workers) if given is None else given
    if not (text.isdecimal() and int(text) > 0):
        raise pytest.UsageError(f"--pawl-shards: `{text}` is not a whole number above 0")
    return int(text)


def _command(config: pytest.Config) -> str | None:
    given = config.getoption("pawl_command") or os.environ.get("PAWL")
    base = config.invocation_params.dir if given else config.rootpath
    name = given or config.getini("pawl_command")
    return str(base / name) if "/" in name else name or None


def read(config: pytest.Config) -> Settings:
    folder = config.invocation_params.dir
    given = config.getoption("pawl_failures")
    usual = config.rootpath / (config.getini("pawl_failures") or "pawl-failures")
    failures = folder / given if given else usual
    words = ("--end-with-parent", *(["--release"] if config.getoption("pawl_release") else []))
    has_targets = bool(config.getoption("pawl_target") or config.getini("pawl_target"))
    return Settings(
        _targets(config), _shards(config), failures, _command(config), folder, words, has_targets
    )
