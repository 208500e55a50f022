"""`pawl run` searches a scenario with `explore`, whatever the target and the options."""

import json
import shlex

import pytest

from exploring import LOST_UPDATE, TIGHT
from nested_pytest import python
from support import ROOT

HOISTED = """
    static bool pressed;

    static void on_button(void)
    {
        pressed = true;
    }

    int main(void)
    {
        pawl_irq_attach(0, on_button, 1);
        pawl_irq_enable(0);
        pawl_gpio_route(pawl_gpio_input(16, PAWL_PULL_UP), PAWL_FALLING, 0);
        while (!pressed) {
        }
        puts("pressed");
    }
"""
PRESS = ["delay: 1ms", "set-pin: {pin: 16, value: 0}", "wait-serial: {text: pressed, timeout: 5ms}"]


def racy(pawl, keys="explore: true"):
    return pawl.write("t.yaml", f"firmware: {pawl.source(LOST_UPDATE)}\n{keys}")


def test_a_race_that_one_play_misses_is_found(pawl, target):
    pawl.passes(pawl.source(LOST_UPDATE), "--target", target)
    board = "pico2-model" if target == "pico2-model" else "m33"
    assert f"--token v2.{board}" in pawl.fails(racy(pawl), "--target", target)["report"]


@pytest.mark.parametrize("option", ["--timeline", "--trace=t.vcd", "--sanitize", "--coverage=c"])
def test_no_option_turns_the_search_off(pawl, option):
    assert "With 1 interruption" in pawl.fails(racy(pawl), option)["report"]


def test_a_search_that_stops_is_no_pass(pawl, target):
    run = pawl("run", racy(pawl, "explore: {schedules: 1}"), "--target", target, "--timeline")
    assert run.returncode == 3
    assert "proves nothing" in run.stdout


def test_only_a_target_that_is_left_out_plays_it_once(pawl):
    scenario = racy(pawl, "explore: {targets: [sim, pico2-model]}")
    pawl.fails(scenario)
    assert "played once" in pawl.passes(scenario, "--target", "qemu")["search"]
    assert "t.yaml:2: unknown target" in pawl.refuses(racy(pawl, "explore: {targets: pico2}"))


@pytest.mark.parametrize("target", ["sim", "qemu"])
def test_limits_are_judged_beside_the_search(pawl, target):
    assert pawl.fails(racy(pawl, TIGHT), "--target", target)["kind"] == "limit"
    run = pawl("explore", racy(pawl, TIGHT), "--target", target, "--json")
    assert (run.returncode, json.loads(run.stdout)["findings"][0]["kind"]) == (1, "limit")
    run = pawl("explore", racy(pawl, TIGHT.replace("8", "4096")), "--target", target)
    assert run.returncode == 0
    assert "The limits are measured in the plain run, on qemu" in run.stdout


def test_a_search_does_not_hide_a_missing_volatile(pawl):
    scenario = pawl.scenario(pawl.source(HOISTED), PRESS, "test_it.yaml", "explore: true")
    assert pawl.fails(scenario)["line"] == 5

    (finding,) = json.loads(pawl("explore", scenario, "--json").stdout)["findings"]
    replay = shlex.split(finding["replay"])[1:]
    run = pawl(*replay)
    assert run.returncode == 1
    assert finding["message"] in run.stdout

    variables = {"PYTHONPATH": str(ROOT / "pytest"), "PAWL": str(pawl.program)}
    run = python(pawl, "-m", "pytest", "-p", "pytest_pawl", "--pawl-shards=2", **variables)
    assert "2 failed" in run.stdout

    pawl.source(HOISTED.replace("bool", "volatile bool"))
    pawl.passes(scenario)
    assert pawl("explore", scenario).returncode == 0
    assert "does not fit" in pawl(*replay).stderr


def test_firmware_without_an_end_is_played_as_far_as_it_is_searched(pawl):
    main = "for (;; n++) { PAWL_BLOCK(pawl_sleep(pawl_ms(1))); PAWL_ASSERT(n < LAST); }"
    firmware = pawl.source(f"static unsigned n; int main(void) {{ {main} }}")
    scenario = pawl.write("t.yaml", f"firmware: {firmware}\nexplore: {{effort: 0}}")
    result = pawl.passes(scenario, "--work-limit=1", "-DLAST=9999999")
    assert result["search"].startswith("bounded")
    assert result["time_us"] == 1_000_000
    assert pawl("explore", scenario, "--work-limit=1", "-DLAST=9999999").returncode == 0
    assert pawl.fails(scenario, "-DLAST=5000")["kind"] == "assert"


def test_a_play_ends_when_the_search_does(pawl):
    firmware = pawl.source("int main(void) { pawl_run(); }")
    scenario = pawl.write("t.yaml", f"firmware: {firmware}\nexplore: {{until: 3ms}}")
    assert pawl.passes(scenario, "--timeline")["time_us"] == 3000


def test_modelled_hardware_is_refused_and_not_passed(pawl):
    firmware = pawl.source(
        "static void step(void) {}\nint main(void) { pawl_test_event(step, 1); }"
    )
    scenario = pawl.write("t.yaml", f"firmware: {firmware}\nexplore: true")
    assert "only the targets `sim`, `m33`" in pawl.refuses(scenario, "--target", "qemu")
    pawl.refuses(ROOT / "scenarios/vendor_uart", "--target", "qemu")


@pytest.mark.parametrize("options", [[], ["--timeline"]])
def test_a_search_that_passes_states_its_bounds(pawl, options):
    scenario = racy(pawl, "explore: {interruptions: 0}")
    (bound,) = pawl.passes(scenario, *options)["caveats"]
    assert "at most 0 interruptions" in bound
    assert bound in pawl("run", scenario, *options).stdout
