"""Whole runs of pytest in another project: verdicts, evidence, workers and installation."""

import json
import re
import shutil
import subprocess
import zipfile
from dataclasses import replace
from importlib.metadata import PathDistribution
from pathlib import Path

import pytest

from exploring import LOST_UPDATE, TIGHT
from nested_pytest import python, run_pytest
from support import BUTTON_LED, ROOT

LIT = ["set-pin: {pin: 16, value: 0}", "expect-pin: {pin: 25, value: 1}"]
RACE = ROOT / "scenarios/races/check-then-sleep.c"

FRAGILE = """
    int main(void)
    {
        pawl_input button = pawl_gpio_input(16, PAWL_PULL_UP);
        while (pawl_gpio_read(button)) {
        }
        PAWL_ASSERT(!"pressed");
    }
"""


def outcomes(tests):
    return {name: outcome for name, (outcome, _) in tests.items()}


def replay(pawl, report):
    """Runs the script that lies beside the trace."""
    trace = Path(re.search(r"Trace: +(.*)", report)[1])
    assert "$enddefinitions" in trace.read_text()
    return replace(pawl, program=trace.with_suffix(".sh"))()


def test_scenarios_are_tests_on_each_target(pawl):
    pawl.scenario(BUTTON_LED, LIT, "test_lit.yaml", "name: 'Lit :: at [once]'")
    pawl.scenario(BUTTON_LED, LIT[1:], "it's here/test_dark.yml")
    pawl.scenario(BUTTON_LED, ["dealy: 1ms"], "test_slip.yaml")
    pawl.write("settings.yaml", "not: a scenario")
    tests = run_pytest(pawl, "--pawl-target=sim,qemu", "--pawl-target=sim")
    assert outcomes(tests) == {
        f"{name}[{target}]": "passed" if name.startswith("Lit") else "failure"
        for name in ["Lit : at (once)", "test_dark.yml", "test_slip.yaml"]
        for target in ["sim", "qemu"]
    }
    assert "test_slip.yaml:3: unknown step `dealy`" in tests["test_slip.yaml[sim]"][1]
    report = tests["test_dark.yml[qemu]"][1]
    assert "expected: pin 25 is high" in report
    assert "--target=qemu" in report
    assert "expected: pin 25 is high" in replay(pawl, report).stdout

    pawl.scenario(BUTTON_LED, LIT, "it's here/test_dark.yml")
    run_pytest(pawl, "--pawl-target=sim,qemu", "it's here")
    assert list(pawl.folder.glob("pawl-failures/*")) == []


def test_failed_firmware_always_fails_its_test(pawl):
    pawl.source(FRAGILE)
    pawl.write(
        "test_it.py",
        """
        import contextlib, os, signal, pytest

        @pytest.fixture
        def board(pawl_start):
            return pawl_start("main.c")

        def test_sound(board):
            board.advance("1ms")

        def test_last_step(board):
            board.set_pin(16, 0)

        def test_caught(board):
            with contextlib.suppress(Exception):
                board.set_pin(16, 0)
                board.advance("1ms")

        def test_other_kind(board):
            with board.failing("crash"):
                board.set_pin(16, 0)

        def test_no_failure(board):
            with board.failing("assert"):
                board.advance("1ms")

        def test_killed(board):
            os.kill(board.link._process.pid, signal.SIGKILL)
            with contextlib.suppress(Exception):
                board.advance("1ms")

        def test_plain_assert(board):
            board.advance("7ms")
            assert board.pin(16) == 0
        """,
    )
    tests = run_pytest(pawl)
    assert tests.pop("test_sound[sim]")[0] == "passed"
    assert list(outcomes(tests).values()) == ["failure"] * 6
    for name in ["last_step", "caught", "other_kind"]:
        report = tests[f"test_{name}[sim]"][1]
        assert "assertion failed at 0 ms" in report
        assert "assertion failed at 0 ms" in replay(pawl, report).stdout
    assert "without a verdict" in tests["test_killed[sim]"][1]
    assert "(7 ms of virtual time)" in replay(pawl, tests["test_plain_assert[sim]"][1]).stdout


def test_workers_share_the_shards_of_a_search(pawl):
    head = f"firmware: {json.dumps(str(RACE))}\nexplore: true\n"
    pawl.write("test_fixed.yaml", f"{head}name: fixed")
    pawl.write("test_broken.yaml", f"{head}name: broken\ndefines: BROKEN")
    pawl.write(
        "conftest.py",
        """
        import os, pathlib

        def pytest_runtest_call(item):
            pathlib.Path(os.environ["PYTEST_XDIST_WORKER"]).touch()
        """,
    )
    tests = run_pytest(pawl, "-n3")
    assert len(tests) == 6
    assert [tests[f"fixed[sim-shard{it}of3]"][0] for it in "123"] == ["passed"] * 3
    report = next(text for outcome, text in tests.values() if outcome == "failure")
    assert "deadlock" in replay(pawl, report).stdout
    assert len(list(pawl.folder.glob("gw?"))) == 3


def test_a_scenario_keeps_to_the_targets_that_it_names(pawl):
    pawl.scenario(BUTTON_LED, ["reset: power"], "test_reset.yaml", "name: it\ntargets: [m33]")
    assert outcomes(run_pytest(pawl)) == {"it[m33]": "passed"}
    tests = run_pytest(pawl, "--pawl-target=sim,m33")
    assert outcomes(tests) == {"it[sim]": "skipped", "it[m33]": "passed"}


def test_a_scenario_is_searched_on_devices_too(pawl):
    head = f"firmware: {pawl.source(LOST_UPDATE)}\n"
    pawl.write("test_all.yaml", f"{head}name: all\nexplore: true")
    pawl.write("test_host.yaml", f"{head}name: host\nexplore: {{targets: sim}}")
    pawl.write("test_tight.yaml", f"{head}name: tight\n{TIGHT}")
    tests = run_pytest(pawl, "--pawl-target=qemu,pico2-model", "-k", "qemu or not tight")
    assert outcomes(tests) == {
        "all[qemu-shard1of1]": "failure",
        "all[pico2-model-shard1of1]": "failure",
        "host[qemu]": "passed",
        "host[pico2-model]": "passed",
        "tight[qemu]": "failure",
    }
    assert "With 1 interruption" in replay(pawl, tests["all[qemu-shard1of1]"][1]).stdout
    assert "the limit on stack" in tests["tight[qemu]"][1]


def test_a_failures_folder_is_named_after_its_test(pawl):
    test = f"def test_it(pawl_start, path): assert not pawl_start({str(BUTTON_LED)!r})"
    marked = f"import pytest\n@pytest.mark.parametrize('path', ['a/b'])\n{test}"
    pawl.write("deep/test_paths.py", marked)
    run_pytest(pawl)
    (folder,) = pawl.folder.glob("pawl-failures/*")
    assert folder.name.startswith("test_paths.py-test_it-sim-a-b-")


@pytest.mark.parametrize(
    ("option", "mark", "message"),
    [
        ("--pawl-target=qmeu", "", "qmeu"),
        ("--pawl-command=absent", "", "cannot run `absent`"),
        ("--pawl-command=true", "", "status 0 and no verdict"),
        ("-q", "targets=['smi']", "targets=['smi'] must be some of sim"),
    ],
)
def test_a_bad_set_up_passes_nothing(pawl, option, mark, message):
    pawl.scenario(BUTTON_LED, LIT, "test_lit.yaml")
    test = f"@pytest.mark.pawl({mark})\ndef test_it(pawl_start): pawl_start({str(BUTTON_LED)!r})"
    pawl.write("test_it.py", f"import pytest\n{test}")
    tests = run_pytest(pawl, option)
    assert tests
    for outcome, report in tests.values():
        assert outcome in ("failure", "error")
        assert message in report


def test_the_examples_of_the_manual_pass(pawl):
    shutil.copytree(ROOT / "scenarios", pawl.folder, dirs_exist_ok=True)
    page = (ROOT / "docs/pytest.md").read_text()
    examples = re.findall(r"^```python\n# (\S+)\n(.*?)^```$", page, re.M | re.S)
    assert len(examples) == page.count("```python")
    names = [pawl.write(name, code) for name, code in examples]
    results = list(outcomes(run_pytest(pawl, "--pawl-target=sim,qemu", *names)).values())
    assert set(results) == {"passed"}


def test_an_installation_needs_only_pythonpath_and_matches_the_wheel(pawl):
    build = pawl.program.parents[1]
    command = ["meson", "install", "--no-rebuild", "-C", build, "--destdir", pawl.folder / "root"]
    subprocess.run(command, check=True, capture_output=True)
    (metadata,) = pawl.folder.glob("root/**/pytest_pawl-*.dist-info")
    pawl.scenario(BUTTON_LED, LIT, "user/test_lit.yaml")
    pawl.environment = {key: value for key, value in pawl.environment.items() if key != "PAWL"}
    run = python(pawl, "-m", "pytest", "user", PYTHONPATH=str(metadata.parent))
    assert "1 passed" in run.stdout, run.stdout + run.stderr

    shutil.copytree(ROOT / "pytest", pawl.folder / "source")
    offline = ["--no-index", "--no-deps", "--no-build-isolation"]
    run = python(pawl, "-m", "pip", "wheel", *offline, "./source")
    assert run.returncode == 0, run.stdout + run.stderr
    with zipfile.ZipFile(next(pawl.folder.glob("*.whl"))) as wheel:
        wheel.extractall(pawl.folder / "wheel")
    wheel, installed = map(PathDistribution, [pawl.folder / "wheel" / metadata.name, metadata])
    assert list(wheel.entry_points) == list(installed.entry_points)
    assert wheel.metadata["Requires-Python"] == installed.metadata["Requires-Python"]
    modules = {path.name for path in pawl.folder.glob("wheel/pytest_pawl/*.*")}
    assert modules == {path.name for path in metadata.parent.glob("pytest_pawl/*.*")}
    assert "py.typed" in modules


@pytest.mark.parametrize(
    ("stack", "words"),
    [(4096, "of 2 that passed: The limits are measured on qemu"), (8, "2 failed")],
)
def test_limits_are_measured_for_the_simulator(pawl, stack, words):
    pawl.scenario(BUTTON_LED, LIT, "test_lit.yaml", f"limits: {{stack: {stack}}}")
    start = f"pawl_start({str(BUTTON_LED)!r}, limits={{'stack': {stack}}})"
    pawl.write("test_lit.py", f"def test_it(pawl_start): {start}")
    variables = {"PYTHONPATH": str(ROOT / "pytest"), "PAWL": str(pawl.program)}
    run = python(pawl, "-m", "pytest", "-p", "pytest_pawl", "--junitxml=out.xml", **variables)
    assert words in run.stdout
    assert (pawl.folder / "out.xml").read_text().count("measured on qemu") >= 2


def test_a_part_of_the_users_own_lies_beside_the_test(pawl):
    pawl.write("dial.c", '#include <pawl/part.h>\nPAWL_PART({.name = "dial", .size = 4});')
    start = f"pawl_start({str(BUTTON_LED)!r}, parts={{'dial': {{'type': 'dial.c'}}}})"
    pawl.write("test_it.py", f"def test_it(pawl_start): {start}.advance('1ms')")
    assert [outcome for outcome, _ in run_pytest(pawl).values()] == ["passed"]
