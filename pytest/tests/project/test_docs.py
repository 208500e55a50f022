"""Runs the examples in README.md and docs/*.md.

A `c` or `cpp` block that starts with a file's name, such as `/* blink.c */`, is that file.
A `yaml` block with the keys `firmware` and `steps` is a scenario, and must pass. It finds the files
of its own page, and those of scenarios/. A C file that defines `main`, and that no scenario of its
page names, must pass by itself. Other blocks are fragments.
"""

import json
import re
import shutil

import pytest
import yaml

from support import ROOT, files

PAGES = [*files("docs/*.md"), *(path.name for path in ROOT.glob("README.md"))]
MACHINE_PAGES = ["docs/drivers.md", "docs/resets.md"]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", (ROOT / page).read_text(), re.M | re.S)


def sources(page):
    named = (re.match(r"/\* (\S+\.(?:[ch]|cpp))\b", block) for block in blocks(page, "c(?:pp)?"))
    return {match[1]: match.string for match in named if match}


def scenarios(page):
    whole = [it for it in blocks(page, "yaml") if {"firmware", "steps"} <= set(yaml.safe_load(it))]
    return {f"example{number}.yaml": block for number, block in enumerate(whole, 1)}


def examples(page):
    named = "".join(scenarios(page).values())
    programs = [name for name, code in sources(page).items() if "main(" in code]
    return [*scenarios(page), *(name for name in programs if name not in named)]


def examples_of(pages):
    pairs = [(page, name) for page in pages for name in examples(page)]
    return pytest.mark.parametrize(("page", "name"), pairs)


def write_page(pawl, page):
    for path in ROOT.glob("scenarios/*.[ch]"):
        shutil.copy(path, pawl.folder)
    for file, content in (sources(page) | scenarios(page)).items():
        pawl.write(file, content)


@examples_of(MACHINE_PAGES)
def test_an_example_for_the_machine_passes_its_search(pawl, page, name):
    write_page(pawl, page)
    run = pawl("explore", name)
    assert (run.returncode, run.stderr) == (0, ""), run.stdout


@examples_of(page for page in PAGES if page not in MACHINE_PAGES)
def test_an_example_passes(pawl, target, page, name):
    write_page(pawl, page)
    # The page says that the simulator's seed misses its planted race. A device's timing may not.
    has_race = f"$ pawl explore {name}" in (ROOT / page).read_text()
    run = pawl("run", "--target", "sim" if has_race else target, name)
    assert run.returncode == 0, run.stdout + run.stderr
    assert "warning" not in run.stderr


def test_every_step_is_documented_and_has_an_example(pawl):
    message = pawl.refuses(pawl.scenario(ROOT / "scenarios/button_led.c", ["no-such-action: 1"]))
    steps = message.split("the choices are ")[1].strip().split(", ")
    reference = "".join((ROOT / f"docs/{it}.md").read_text() for it in ["scenarios", "parts"])
    used = "".join((ROOT / name).read_text() for name in files("scenarios/*.yaml", "docs/*.md"))
    assert [step for step in steps if f"| `{step}:" not in reference] == []
    assert [step for step in steps if f"- {step}:" not in used] == []


def test_the_benchmarks_are_the_recorded_ones():
    recorded = json.loads((ROOT / "tools/benchmark/workloads/recorded.json").read_text())
    page = (ROOT / "docs/benchmarks.md").read_text().replace("**", "")
    rows = re.findall(r"^\|[^|\n]+\| `([a-z][\w.]*)` \| ([\d,.]+) \|", page, re.M)
    for_size = re.findall(r"^\|[^|\n]+\| `(\S+)` \|(?:[^|\n]*\|){4} ([\d,.]+) \|", page, re.M)
    rows += [(f"Os.{key}", figure) for key, figure in for_size]
    del recorded["toolchain"]
    assert {key: float(figure.replace(",", "")) for key, figure in rows} == recorded


def prose(path):
    return re.sub(r"^```.*?^```$", "", path.read_text(), flags=re.M | re.S)


def anchors(path):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(path), re.M)
    return {re.sub(r"[^\w -]", "", it).lower().replace(" ", "-") for it in headings}


def leads_somewhere(source, link):
    file, _, anchor = link.partition("#")
    path = source.parent / file if file else source
    return path.exists() and (not anchor or anchor in anchors(path))


@pytest.mark.parametrize("page", [*PAGES, "CHANGELOG.md"])
def test_every_link_leads_to_a_file_and_its_heading(page):
    links = re.findall(r"\]\((?!https?:)([^)]+)", prose(ROOT / page))
    assert [link for link in links if not leads_somewhere(ROOT / page, link)] == []
