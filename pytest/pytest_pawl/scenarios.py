"""Makes a test of a scenario file for each target, and for each shard if it is searched."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from pytest_pawl import command
from pytest_pawl.errors import BadInput, Failed, Failure
from pytest_pawl.evidence import Evidence
from pytest_pawl.exploration import Explorer, Shard
from pytest_pawl.settings import BOARD, KEY


class ScenarioFile(pytest.File):
    def collect(self) -> Iterator["Scenario"]:
        settings = self.config.stash[KEY]
        test = self._listed(settings.targets[0])
        title = self.path.name if test["name"] == str(self.path) else test["name"]
        # A node's id is one line, and is cut at these when it is given as an argument.
        title = " ".join(title.replace("::", ":").replace("[", "(").replace("]", ")").split())
        title = "".join(filter(str.isprintable, title))
        for target in settings.targets:
            if target != settings.targets[0]:
                test = self._listed(target)
            # `pawl run` sees to the rest: it measures limits, and refuses to search a board.
            if test["explores"] and not test["has_limits"] and target != BOARD:
                for shard in Shard.all(settings.shards):
                    name = f"{title}[{target}-{shard}]"
                    yield Scenario.from_parent(self, name=name, target=target, shard=shard)
            else:
                yield Scenario.from_parent(self, name=f"{title}[{target}]", target=target)

    def _listed(self, target: str) -> Any:
        words: command.Words = ["list", self.path, f"--target={target}"]
        try:
            return command.report(self.config.stash[KEY], words)["tests"][0]
        except BadInput:
            # Its tests then fail with the cause. An error here would keep all others from running.
            return {"name": self.path.name, "explores": False}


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
