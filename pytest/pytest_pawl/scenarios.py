"""Makes a test of a scenario file for each target, and for each shard if it is searched."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import pytest

from pytest_pawl import command
from pytest_pawl.errors import CAVEAT, BadInput, Failed, Failure
from pytest_pawl.evidence import Evidence
from pytest_pawl.exploration import Explorer, Shard
from pytest_pawl.settings import BOARD, KEY, Settings


class Catalogue:
    """Asks `pawl` about many files at once, as pytest finds them before it collects the first."""

    BATCH = 200  # Of the longest paths, so many still fit a command line.

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._found: dict[Path, None] = {}
        self._listed: dict[tuple[Path, str], Any] = {}

    def add(self, path: Path) -> None:
        self._found[path] = None

    def look_up(self, path: Path, target: str) -> Any:
        if (path, target) not in self._listed:
            self._list([*dict.fromkeys([path, *islice(self._found, self.BATCH)])])
        return self._listed[path, target]

    def _list(self, paths: list[Path]) -> None:
        for target in self._settings.targets:
            good = command.listing(self._settings, paths, target)
            for path in paths:
                # A bad one's tests fail with the cause. An error here would stop all others too.
                self._listed[path, target] = good.get(
                    path, {"name": path.name, "explores": False, "target": target}
                )
                self._found.pop(path, None)


CATALOGUE = pytest.StashKey[Catalogue]()


class ScenarioFile(pytest.File):
    def collect(self) -> Iterator["Scenario"]:
        settings, catalogue = self.config.stash[KEY], self.config.stash[CATALOGUE]
        test = catalogue.look_up(self.path, settings.targets[0])
        title = self.path.name if test["name"] == str(self.path) else test["name"]
        # A node's id is one line, and is cut at these when it is given as an argument.
        title = " ".join(title.replace("::", ":").replace("[", "(").replace("]", ")").split())
        title = "".join(filter(str.isprintable, title))
        for chosen in settings.targets:
            test = catalogue.look_up(self.path, chosen)
            target = test.get("target", chosen)
            # `pawl run` sees to the rest: it measures limits once, and refuses to search a board.
            if test["explores"] and not test["has_limits"] and target != BOARD:
                for shard in Shard.all(settings.shards):
                    name = f"{title}[{target}-{shard}]"
                    yield Scenario.from_parent(self, name=name, target=target, shard=shard)
            else:
                item = Scenario.from_parent(self, name=f"{title}[{target}]", target=target)
                if "target" not in test:
                    item.add_marker(pytest.mark.skip(reason=f"not a test for {target}"))
                yield item


class Scenario(pytest.Item):
    def __init__(self, *, target: str, shard: Shard | None = None, **node: Any) -> None:
        super().__init__(**node)
        self.target, self.shard = target, shard
        self.add_marker("pawl")

    def runtest(self) -> None:
        if self.shard:
            Explorer(self, self.target, self.shard)(self.path)
            return
        evidence = Evidence(self)
        words: command.Words = ["run", self.path, f"--target={self.target}"]
        (test,) = command.report(evidence.settings, words)["tests"]
        self.user_properties += [(CAVEAT, it) for it in test.get("caveats", [])]
        if test["serial"]:
            self.add_report_section("call", "serial", test["serial"])
        if test["result"] != "passed":
            raise Failed(Failure.from_json(test["failure"]), evidence.keep(words))

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, Failed | BadInput):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
