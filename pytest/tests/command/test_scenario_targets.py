"""Scenarios that name the targets that they are for."""

import json
from xml.etree import ElementTree

import pytest

IDLE = "int main(void) { pawl_gpio_output(25, true); }"


@pytest.fixture
def project(pawl):
    firmware = pawl.source(IDLE)
    pawl.scenario(firmware, ["delay: 1ms"], name="test_any.yaml")
    pawl.scenario(firmware, ["reset: power"], name="test_reset.yaml", head="targets: [M33, pico2]")
    return ["test_any.yaml", "test_reset.yaml"]


def cases(pawl):
    return {it.get("file"): it for it in ElementTree.parse(pawl.folder / "it.xml").iter("testcase")}


def test_by_default_a_scenario_plays_on_the_first_that_it_names(pawl, project):
    report = pawl.report(*project, "--junit", "it.xml")
    assert [(it["result"], it.get("target")) for it in report["tests"]] == [
        ("passed", None),
        ("passed", "m33"),
    ]
    assert [it.get("classname") for it in cases(pawl).values()] == ["sim", "m33"]


def test_on_another_target_it_is_skipped_and_never_passed(pawl, project):
    run = pawl("run", *project, "--target", "sim", "--junit", "it.xml")
    assert run.returncode == 0
    assert run.stdout.endswith(
        "SKIP  test_reset.yaml (only for m33, pico2)\n1 passed, 0 failed, 1 skipped\n"
    )
    assert cases(pawl)["test_reset.yaml"].find("skipped").get("message") == "only for m33, pico2"
    for command in ["run", "explore"]:
        run = pawl(command, "test_reset.yaml", "--target", "pico2-model", "--json")
        report = json.loads(run.stdout)
        assert (run.returncode, report["result"]) == (0, "skipped")
        assert report["tests"][0]["result"] == "skipped"


def test_a_search_goes_to_the_first_that_it_names(pawl):
    name = pawl.scenario(pawl.source(IDLE), ["delay: 1ms"], head="targets: pico2-model")
    report = json.loads(pawl("explore", name, "--json", "--as-shipped").stdout)
    assert (report["target"], report["result"]) == ("pico2-model", "exhausted")


def test_a_search_with_no_target_to_go_to_is_an_error(pawl):
    run = pawl("explore", pawl.scenario(pawl.source(IDLE), ["delay: 1ms"], head="targets: pico2"))
    assert (run.returncode, "`pico2` cannot be explored" in run.stderr) == (2, True)


@pytest.mark.parametrize(
    ("step", "head", "line"),
    [("reset: pin", "", 4), ("power-cuts: 1", "", 4), ("delay: 1ms", "power-cuts: 1", 5)],
)
def test_without_the_key_a_target_that_cannot_reset_names_the_line(pawl, step, head, line):
    message = pawl.refuses(pawl.scenario(pawl.source(IDLE), ["delay: 1ms", step], head=head))
    assert message.startswith(f"test.yaml:{line}: only the target `m33` can reset")
    assert "`targets: [m33]`" in message


@pytest.mark.parametrize("head", ["targets: [m34]", "targets: []", "power-cuts: -1"])
def test_a_bad_value_is_refused(pawl, head):
    name = pawl.scenario(pawl.source(IDLE), ["delay: 1ms"], head=head)
    assert pawl.refuses(name).startswith("test.yaml:4: ")


@pytest.mark.parametrize(
    ("words", "targets", "chosen"),
    [
        (["explore"], "[pico2, pico2-model]", "pico2-model"),
        (["explore", "--release"], "[sim]", "m33"),
        (["run", "--release"], "[sim, pico2-model]", "pico2-model"),
    ],
)
def test_it_goes_to_the_first_that_can_do_what_is_asked(pawl, words, targets, chosen):
    firmware = pawl.source(IDLE)
    name = pawl.scenario(firmware, ["expect-pin: {pin: 25, value: 0}"], head=f"targets: {targets}")
    run = pawl(*words, name)
    assert (run.returncode, chosen in run.stdout.splitlines()[0]) == (1, True), run.stdout
