"""`pawl new`, the tutorial that starts from it, and the help."""

import os
import pty
import re
import subprocess
from dataclasses import replace

import pytest
import yaml

from imaging import LOST_UPDATE, image
from outside import blocks, file_name, shell, try_shell

AWKWARD = 'it\'s "my" $lamp; é'


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", [AWKWARD, "-dash", "deep/er"])
def test_the_commands_that_it_prints_work(pawl, name):
    made = pawl("new", "--", name)
    assert made.returncode == 0, made.stderr
    output = shell(pawl, made.stdout.split("\n\n")[1])
    assert output.count("1 passed, 0 failed") == 2
    assert "warning" not in output
    assert (pawl.folder / name / "firmware.uf2").read_bytes().startswith(b"UF2\n")


def test_the_scenario_notices_a_wrong_time(pawl):
    shell(pawl, "pawl new . && sed -i 's/seconds(30)/seconds(29)/' main.c")
    assert "expect-blink" in pawl.fails(".")["message"]


def test_the_workflow_tests_and_builds(pawl):
    shell(pawl, "pawl new .")
    workflow = yaml.safe_load((pawl.folder / ".github/workflows/firmware.yml").read_text())
    *steps, upload = workflow["jobs"]["test"]["steps"]
    scripts = [it["run"] for it in steps if "run" in it and not it["name"].startswith("Install")]
    assert re.search(r"main\.c .* 100%", shell(pawl, "\n".join(scripts)))
    assert all(list(pawl.folder.glob(it)) for it in upload["with"]["path"].split())


@pytest.mark.parametrize("name", ["main.c", ".gitignore", ".github/workflows/firmware.yml"])
def test_nothing_is_overwritten(pawl, name):
    pawl.write(f"lamp/{name}", "mine")
    run = pawl("new", "lamp")
    assert (run.returncode, run.stdout) == (2, "")
    assert f"lamp/{name} already exists" in run.stderr
    assert contents(pawl.folder) == {pawl.folder / "lamp" / name: b"mine"}


def test_nothing_is_written_through_a_dangling_link(pawl):
    (pawl.folder / "main.c").symlink_to("elsewhere.c")
    assert pawl("new", ".").returncode == 2
    assert contents(pawl.folder) == {}


@pytest.mark.parametrize("obstacle", ["lamp", "lamp/.github"])
def test_a_failure_leaves_no_half_project(pawl, obstacle):
    pawl.write(obstacle, "mine")
    run = pawl("new", "lamp")
    assert run.returncode == 2
    assert "cannot write lamp/" in run.stderr
    assert contents(pawl.folder) == {pawl.folder / obstacle: b"mine"}


@pytest.mark.parametrize("arguments", [[], [""], ["my", "lamp"], ["--force", "lamp"]])
def test_it_takes_one_folder(pawl, arguments):
    run = pawl("new", *arguments)
    assert run.returncode == 2
    assert run.stderr.startswith("pawl new: ")
    assert list(pawl.folder.iterdir()) == []


def test_the_tutorial_goes_as_written(pawl):
    """Saves each file, runs each command, and looks for each line of output that is shown."""
    statuses = []
    for language, block in blocks("docs/tutorial.md"):
        if name := file_name(block):
            pawl.write(name, block)
        elif language == "c":  # A function, which replaces its namesake in the latest file.
            path = max(pawl.folder.glob("*.c"))
            old = re.escape(block.splitlines()[0]) + r".*?^}\n"
            path.write_text(re.sub(old, block, path.read_text(), flags=re.M | re.S))
        elif language == "console":
            for command, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", block, re.M):
                if command.startswith("cd "):
                    pawl = replace(pawl, folder=pawl.folder / command[3:])
                    continue
                run = try_shell(pawl, command)
                assert [it for it in shown.splitlines() if it not in run.stdout] == [], run.stdout
                statuses += [(command, run.returncode)] if run.returncode else []
    assert statuses == [("pawl run again.yaml", 1), ("pawl explore visits.c", 1)]
    assert (pawl.folder / "firmware.uf2").exists()


def test_each_command_has_examples_and_they_work(pawl):
    overview = pawl("--help").stdout
    commands = re.findall(r"^  (\w+)  ", overview.split("Examples:")[0], re.M)
    assert {"new", "run", "explore", "replay", "flash"} <= set(commands)
    shell(pawl, "pawl new .")
    image(pawl, LOST_UPDATE, "-DFIXED")
    for command in commands:
        text = pawl(command, "--help").stdout
        options, examples = text.split("Examples:\n")
        assert f" pawl {command} " in examples
        assert [it for it in re.findall(r"--[\w-]+", examples) if it not in options] == []
        if command in {"run", "explore", "list", "drive"}:
            shell(pawl, examples)
        assert ("--irq" in options) == (command in {"run", "explore", "replay", "drive"})


def test_the_version(pawl):
    assert re.fullmatch(r"pawl \d+\.\d+\.\d+\n", pawl("--version").stdout)


@pytest.mark.parametrize(("value", "has_colour"), [("", True), ("1", False)])
def test_no_color_on_a_terminal(pawl, value, has_colour):
    reader, terminal = pty.openpty()
    command = [pawl.program, "run", pawl.source("int main(void) {}")]
    environment = pawl.environment | {"NO_COLOR": value}
    subprocess.run(command, cwd=pawl.folder, env=environment, stdout=terminal, check=True)
    output = os.read(reader, 4096)
    os.close(reader)
    os.close(terminal)
    assert output.startswith(b"\033[1;32mPASS" if has_colour else b"PASS")
