"""Runs pytest with the plugin in the test's folder, as another project would."""

import sys
from dataclasses import replace
from xml.etree import ElementTree

from support import ROOT


def python(pawl, *arguments, **variables):
    return replace(pawl, program=sys.executable)(*arguments, **variables)


def run_pytest(pawl, *arguments):
    """Each test's outcome and report, by its name."""
    run = python(
        pawl,
        *("-m", "pytest", "-p", "pytest_pawl", "-p", "xdist.plugin", "--junitxml=out.xml"),
        *arguments,
        PYTEST_DISABLE_PLUGIN_AUTOLOAD="1",
        PYTHONPATH=str(ROOT / "pytest"),
        PAWL=str(pawl.program),
        TMPDIR=str(pawl.folder),
    )
    assert run.returncode in (0, 1, 2), run.stdout + run.stderr
    tests = {}
    for case in ElementTree.parse(pawl.folder / "out.xml").iter("testcase"):
        assert case.get("name") not in tests
        verdicts = ((it.tag, it.text) for it in case if it.tag != "properties")
        tests[case.get("name")] = next(verdicts, ("passed", ""))
    return tests
