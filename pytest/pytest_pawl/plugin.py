"""The hooks and fixtures that pytest sees."""

import tempfile
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, TypeVar

import pytest

from pytest_pawl import command, settings
from pytest_pawl.errors import CAVEAT, BadInput, Failed
from pytest_pawl.exploration import Explorer, Shard
from pytest_pawl.launcher import Launcher
from pytest_pawl.scenarios import CATALOGUE, Catalogue, ScenarioFile

__tracebackhide__ = True

LAUNCHER = pytest.StashKey[Launcher]()
TARGETS = pytest.StashKey[list[str]]()

# Older versions of pluggy have no types.
Hook = TypeVar("Hook")
hookimpl: Callable[..., Callable[[Hook], Hook]] = pytest.hookimpl


def pytest_addoption(parser: pytest.Parser) -> None:
    settings.add_options(parser)


def pytest_configure(config: pytest.Config) -> None:
    config.stash[settings.KEY] = settings.read(config)
    config.stash[CATALOGUE] = Catalogue(config.stash[settings.KEY])
    config.addinivalue_line(
        "markers", "pawl(targets, shards): the targets that a test suits, and its search's shards"
    )


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> Any:
    if file_path.name.lower().endswith((".header.yaml", ".header.yml")):
        return None
    is_named = file_path.suffix in (".yaml", ".yml") and parent.session.isinitpath(file_path)
    if is_named or any(map(file_path.match, parent.config.getini("pawl_files"))):
        parent.config.stash[CATALOGUE].add(file_path)
        return ScenarioFile.from_parent(parent, path=file_path)
    return None


def _check_targets(test: pytest.Item, targets: list[str], chosen: settings.Settings) -> None:
    """Without `pawl` no name can be checked, and each test that needs it will say so."""
    stash = test.config.stash
    if TARGETS not in stash:
        stash[TARGETS] = command.targets(chosen)
    known = stash[TARGETS]
    if not targets or (known and set(targets) - {*known, *chosen.targets}):
        names = ", ".join(known) or "the targets"
        pytest.fail(f"{test.name}: targets={targets} must be some of {names}", pytrace=False)


def _marked(test: pytest.Item, chosen: settings.Settings) -> tuple[list[str], int]:
    """The targets and the shards of a test. A slip in a mark must not skip it in silence."""
    fields: dict[str, Any] = {"targets": chosen.targets, "shards": chosen.shards}
    for mark in reversed(list(test.iter_markers("pawl"))):
        if mark.args or mark.kwargs.keys() - fields.keys():
            pytest.fail(f"{test.name}: mark.pawl takes `targets=` and `shards=`", pytrace=False)
        fields |= mark.kwargs
    targets, shards = fields["targets"], fields["shards"]
    targets = [targets] if isinstance(targets, str) else list(targets)
    if not targets or set(targets) - {*chosen.targets}:
        _check_targets(test, targets, chosen)
    if not isinstance(shards, int) or shards < 1:
        pytest.fail(f"{test.name}: shards={shards!r} is not a number above 0", pytrace=False)
    return targets, shards


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "pawl_target" not in metafunc.fixturenames:
        return
    chosen = metafunc.config.stash[settings.KEY]
    targets, shards = _marked(metafunc.definition, chosen)
    if "pawl_explore" in metafunc.fixturenames:
        targets = [name for name in targets if name != settings.BOARD]
    suitable: list[object] = [name for name in chosen.targets if name in targets]
    skip = pytest.mark.skip(reason=f"not a test for {', '.join(chosen.targets)}")
    cases = suitable or [pytest.param(chosen.targets[0], marks=skip)]
    metafunc.parametrize("pawl_target", cases, indirect=True)
    if "pawl_shard" in metafunc.fixturenames:
        metafunc.parametrize("pawl_shard", Shard.all(shards), indirect=True, ids=str)


@pytest.fixture
def pawl_target(request: pytest.FixtureRequest) -> str:
    """The name of each chosen target in turn."""
    return str(_parameter(request))


@pytest.fixture
def pawl_shard(request: pytest.FixtureRequest) -> Any:
    """Each shard of a search in turn."""
    return _parameter(request)


def _parameter(request: pytest.FixtureRequest) -> Any:
    if not hasattr(request, "param"):
        pytest.fail("name Pawl's fixtures as arguments of a test function or of its fixtures")
    return request.param


@pytest.fixture
def pawl_start(
    request: pytest.FixtureRequest, pawl_target: str, tmp_path_factory: pytest.TempPathFactory
) -> Iterator[Launcher]:
    """Starts firmware on each chosen target: `firmware = pawl_start("main.c")`."""
    with ExitStack() as cleanup:
        # To number a folder, mktemp would read the names of all that came before.
        scratch = Path(tempfile.mkdtemp(prefix="pawl", dir=tmp_path_factory.getbasetemp()))
        launcher = Launcher(request.node, pawl_target, scratch, cleanup)
        request.node.stash[LAUNCHER] = launcher
        yield launcher
        del request.node.stash[LAUNCHER]
        launcher.finish_stragglers()


@pytest.fixture
def pawl_explore(request: pytest.FixtureRequest, pawl_target: str, pawl_shard: Shard) -> Explorer:
    """Searches one shard of firmware's schedules: `pawl_explore("ring.c")`."""
    return Explorer(request.node, pawl_target, pawl_shard)


@hookimpl(trylast=True)
def pytest_runtest_call(item: pytest.Item) -> None:
    """Follows the test's body, so that a last crash is a failure and no error of the teardown."""
    if LAUNCHER in item.stash:
        try:
            item.stash[LAUNCHER].finish()
        except (Failed, BadInput) as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None


@hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, Any, None]:
    report = (yield).get_result()
    if report.failed and LAUNCHER in item.stash and (text := item.stash[LAUNCHER].explain()):
        if hasattr(report.longrepr, "addsection"):
            report.longrepr.addsection("Pawl", text)
        else:
            report.sections.append(("Pawl", text))


def pytest_terminal_summary(terminalreporter: Any) -> None:
    told: Counter[str] = Counter()
    for report in terminalreporter.stats.get("passed", []):
        told.update({text for name, text in report.user_properties if name == CAVEAT})
    for text, count in sorted(told.items()):
        terminalreporter.write_line(f"pawl, of {count} that passed: {text}")
