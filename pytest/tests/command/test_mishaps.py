"""A signal, a full disk or firmware that ends oddly leaves no false pass and no debris."""

import json
import os
import signal
from contextlib import suppress
from dataclasses import replace

import pytest

from processes import interrupt, processes, wait_until
from support import BUTTON_LED, TIMEOUT_SECONDS

SIGNALS = [signal.SIGINT, signal.SIGTERM, signal.SIGKILL]
FOR_HOURS = ["repeat: {times: 1000000000, steps: [set-pin: {pin: 16, value: 0}, delay: 1s]}"]

# It has more schedules than any search can run.
VAST = """
    static volatile unsigned trail;

    int main(void)
    {
        for (int i = 0; i < 30; i++) {
            trail = trail * 3 + pawl_test_choose(3);
        }
    }
"""


PROGRAMS = {
    "sim": "firmware",
    "m33": "pawl-m33",
    "qemu": "qemu-system",
    "pico2-model": "pawl-pico2",
}
SEARCHED = ["m33", "pico2-model"]


@pytest.mark.parametrize("number", SIGNALS)
@pytest.mark.parametrize("command", [["run"], ["explore"], ["flash", "--output=out.uf2"]])
def test_a_signal_in_a_build(pawl, command, number):
    stall = pawl.folder / pawl.write("stall", "")
    halfway = f"[ -e '{stall}' ] && echo half >0.o && exec sleep 1000"
    compilers = {
        variable: pawl.script(variable, f'{halfway}\nexec {real} "$@"')
        for variable, real in [("CC", "gcc"), ("ARM_CC", "arm-none-eabi-gcc")]
    }
    firmware = pawl.source("int main(void) {}")
    with pawl.start(*command, firmware, **compilers) as run:
        interrupt(run, number, "sleep")
    assert not (pawl.folder / "out.uf2").exists()
    stall.unlink()
    assert pawl(*command, firmware, **compilers).returncode == 0


@pytest.mark.parametrize("number", SIGNALS)
def test_a_signal_in_a_run(pawl, target, number):
    reports = [pawl.write("out.xml", "earlier"), pawl.write("out.json", "earlier")]
    scenario = pawl.scenario(BUTTON_LED, FOR_HOURS)
    options = ["--target", target, "--junit", reports[0], "--trace", reports[1]]
    with pawl.start("run", scenario, *options) as run:
        interrupt(run, number, PROGRAMS[target])
    assert [path.name for path in pawl.folder.iterdir()] == [scenario]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.parametrize("target", SEARCHED)
def test_a_signal_in_a_search(pawl, target, number):
    options = ["--target", target, "--random", "--jobs=3", "--time=1h"]
    with pawl.start("explore", pawl.source(VAST), *options) as run:
        interrupt(run, number, PROGRAMS[target], 3)


@pytest.mark.parametrize(
    ("target", "command"),
    [*((it, ["run"]) for it in PROGRAMS), *((it, ["explore", "--time=1h"]) for it in SEARCHED)],
)
def test_a_target_that_is_killed_is_no_pass(pawl, target, command):
    scenario = pawl.scenario(BUTTON_LED, FOR_HOURS) if command == ["run"] else pawl.source(VAST)
    with pawl.start(*command, scenario, "--target", target, "--json") as run:

        def victims():
            return [it for it, name in processes(run).items() if name.startswith(PROGRAMS[target])]

        wait_until(victims)
        os.kill(min(victims()), signal.SIGKILL)
        report = json.loads(run.communicate(timeout=TIMEOUT_SECONDS)[0])
    assert (report["result"], run.returncode) in [("failed", 1), ("error", 2)]


@pytest.mark.parametrize("how", [[], ["--random"]], ids=["exhaustive", "random"])
def test_a_search_that_loses_a_worker_ends_at_once(pawl, how):
    with pawl.start("explore", pawl.source(VAST), *how, "--jobs=3", "--time=1h", "--json") as run:

        def kill_a_worker():
            machines = [it for it, name in processes(run).items() if name == PROGRAMS["m33"]]
            with suppress(ProcessLookupError):
                for worker in sorted(machines)[2:]:
                    os.kill(worker, signal.SIGKILL)
            return run.poll() is not None

        wait_until(kill_a_worker)
        assert "a worker was lost" in json.loads(run.communicate()[0])["message"]
    assert run.returncode == 2


def cramped(pawl, blocks):
    """No file can grow past so many blocks of 512 bytes."""
    limit = f"trap '' XFSZ; ulimit -f {blocks}; exec '{pawl.program}' \"$@\""
    return replace(pawl, program=pawl.script("cramped", limit))


@pytest.mark.parametrize("option", ["--junit=out.xml", "--trace=out.vcd", "--trace=out.json"])
def test_a_report_that_does_not_fit_is_absent_and_an_error(pawl, option):
    blinks = ["press: key", "delay: 1s"] * 10
    head = f"name: {'n' * 600}\nparts: {{key: {{type: button, pin: 16}}}}"
    scenario = pawl.scenario(BUTTON_LED, blinks, head=head)
    pawl.passes(scenario, option)
    assert cramped(pawl, 1).report(scenario, option)["result"] == "error"
    assert list(pawl.folder.glob("out.*")) == []


def test_a_uf2_that_does_not_fit_is_absent(pawl):
    assert pawl("flash", BUTTON_LED, "-o", "out.uf2").returncode == 0
    assert cramped(pawl, 8)("flash", BUTTON_LED, "-o", "out.uf2").returncode == 2
    assert not (pawl.folder / "out.uf2").exists()


def test_output_that_cannot_be_kept_is_no_pass(pawl):
    firmware = pawl.source('int main(void) { printf("%99999s", "error"); }')
    pawl.passes(firmware)
    assert "cannot keep the serial output" in cramped(pawl, 1).refuses(firmware)


@pytest.mark.parametrize("blocks", [0, 1, 4, 64])
def test_a_build_on_a_full_disk_spoils_no_later_one(pawl, blocks):
    firmware = pawl.source('int main(void) { puts("whole"); }')
    cramped(pawl, blocks).refuses(firmware)
    assert pawl.passes(firmware)["serial"] == "whole\n"


@pytest.mark.parametrize("redirection", [">/dev/full", ">&-"])
@pytest.mark.parametrize(
    "command",
    [
        "run --junit=out.xml",
        "run --json",
        "explore",
        "list",
        "flash --json --output=out.uf2",
        "--version",
        "--help",
    ],
)
def test_output_that_goes_nowhere_is_an_error(pawl, command, redirection):
    firmware = pawl.source("int main(void) {}")
    script = pawl.script("mute", f"exec '{pawl.program}' {command} {firmware} {redirection}")
    assert replace(pawl, program=script)().returncode == 2
    assert not any("PASS" in path.read_text() for path in pawl.folder.glob("out.xml"))


ENDINGS = {
    "exit": "int main(void) { exit(0); }",
    "_Exit": "int main(void) { _Exit(0); }",
    "a constructor": "__attribute__((constructor)) void c(void) { exit(0); }\nint main(void) {}",
    "fclose": "int main(void) { fclose(stdout); }",
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_an_early_end_skips_no_step(pawl, target, ending):
    steps = ["delay: 1ms", "wait-serial: {text: never, timeout: 1ms}"]
    pawl.fails(pawl.scenario(pawl.source(ENDINGS[ending]), steps), "--target", target)


@pytest.mark.parametrize("function", ["_exit", "_Exit"])
def test_a_quick_exit_keeps_its_status_and_output(pawl, target, function):
    firmware = pawl.source(f"""
        #include <unistd.h>
        int main(void) {{ puts("bye"); {function}(STATUS); }}
    """)
    assert pawl.passes(firmware, "-DSTATUS=0", "--target", target)["serial"] == "bye\n"
    assert "status 3" in pawl.fails(firmware, "-DSTATUS=3", "--target", target)["message"]
    assert pawl("explore", firmware, "-DSTATUS=0").returncode == 0


def test_a_destructor_is_judged(pawl, target):
    last = "__attribute__((destructor)) void last(void) { PAWL_ASSERT(false); }"
    firmware = pawl.source(f"{last}\nint main(void) {{}}")
    assert pawl.fails(firmware, "--target", target)["kind"] == "assert"


def test_a_reset_on_qemu_fails_at_once(pawl):
    firmware = pawl.source("""
        int main(void)
        {
            *(volatile unsigned *)0xE000ED0C = 0x05FA0004; /* AIRCR: SYSRESETREQ */
            for (;;) {}
        }
    """)
    run = pawl("run", firmware, "--target", "qemu")
    assert run.returncode == 1
    assert "the chip has been reset" in run.stdout


@pytest.mark.parametrize("command", [["run", "--target=m33"], ["explore"]])
@pytest.mark.parametrize("then", ["for (;;) {}", "for (;;) pawl_wait_for_interrupt();", ""])
def test_the_machine_notices_a_reset(pawl, command, then):
    store = "*(volatile unsigned *)0xE000ED0C = AIRCR;"
    scenario = pawl.scenario(pawl.source(f"int main(void) {{ {store} {then} }}"), ["delay: 1ms"])
    run = pawl(*command, scenario, "-DAIRCR=0x05FA0004")
    assert (run.returncode, "the firmware resets the chip" in run.stdout) == (1, True)
    assert pawl(*command, scenario, "-DAIRCR=0x05FA0300").returncode == 0  # Priority grouping.
