"""`pawl` builds what it is given, never runs a stale build, and works once installed."""

import os
import shlex
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from support import BUTTON_LED, ROOT

PRINT_VALUE = 'int main(void) { printf("%d", VALUE); }'


def printed(pawl, *arguments):
    return pawl.passes(*arguments)["serial"]


def test_c_files_are_one_firmware(pawl):
    first = pawl.source('int value(void);\nint main(void) { printf("%d", value()); }', "a/same.c")
    second = pawl.source("int value(void) { return 7; }", "b/same.c")
    scenario = pawl.write("t.yaml", f"firmware: [{first}, {second}]\nsteps: [delay: 1ms]")
    assert printed(pawl, first, second) == printed(pawl, scenario) == "7"


def test_defines_and_include_folders(pawl):
    pawl.write("my headers/value.h", "#define VALUE (BASE + 1)\n")
    firmware = pawl.source(f"#include <value.h>\n{PRINT_VALUE}")
    keys = "defines: [BASE=30]\ninclude-dirs: my headers"
    assert printed(pawl, firmware, "-DBASE=10", "-Imy headers") == "11"
    assert printed(pawl, "-D", "BASE=4 * 5", "-I", "my headers", firmware) == "21"
    assert printed(pawl, pawl.scenario(firmware, ["delay: 1ms"], head=keys)) == "31"


def test_a_define_reaches_the_compiler_untouched(pawl):
    firmware = pawl.source("int main(void) { fputs(TEXT, stdout); }")
    assert printed(pawl, firmware, '-DTEXT="it\'s $HOME `x` $in"') == "it's $HOME `x` $in"


def test_a_changed_define_rebuilds(pawl):
    firmware = pawl.source(PRINT_VALUE)
    assert [printed(pawl, firmware, f"-DVALUE={value}") for value in "121"] == list("121")


def test_an_edited_header_rebuilds(pawl, compiler):
    firmware = pawl.source(f'#include "value.h"\n{PRINT_VALUE}')
    for value in "123":
        pawl.write("value.h", f"#define VALUE {value}\n")
        assert printed(pawl, firmware) == value


@pytest.mark.parametrize("name", ["value.h", "board/value.h"])
@pytest.mark.parametrize("nearer", [".", "first"])
def test_a_new_header_that_shadows_another_rebuilds(pawl, name, nearer):
    firmware = pawl.source(f'#include "{name}"\n{PRINT_VALUE}')
    (pawl.folder / "first").mkdir()
    for folder, value in [("second", "1"), (nearer, "2")]:
        pawl.write(f"{folder}/{name}", f"#define VALUE {value}\n")
        assert printed(pawl, firmware, "-Ifirst", "-Isecond") == value


@pytest.mark.parametrize("replaced", ["main.c", "value.h"])
def test_a_file_replaced_by_an_older_one_rebuilds(pawl, replaced):
    pawl.write("value.h", "#define VALUE 1\n")
    firmware = pawl.source(f'#include "value.h"\n{PRINT_VALUE.replace("VALUE", "VALUE * 1")}')
    older = pawl.folder / pawl.write("old", (pawl.folder / replaced).read_text().replace("1", "2"))
    os.utime(older, (1e9, 1e9))
    assert printed(pawl, firmware) == "1"
    older.replace(pawl.folder / replaced)
    assert printed(pawl, firmware) == "2"


def test_a_broken_build_never_runs_the_last_good_one(pawl):
    pawl.write("value.h", "#define VALUE 1\n")
    firmware = pawl.source(f'#include "value.h"\n{PRINT_VALUE}')
    assert printed(pawl, firmware) == "1"
    (pawl.folder / "value.h").unlink()
    for _ in range(2):
        assert "value.h" in pawl.refuses(firmware)
    pawl.write("value.h", "#define VALUE 2\n")
    assert printed(pawl, firmware) == "2"


def test_an_unchanged_firmware_is_not_compiled_again(pawl):
    log = pawl.folder / "calls"
    wrapper = pawl.folder / pawl.write("cc", f'#!/bin/sh\necho >>"{log}"\nexec gcc "$@"\n')
    wrapper.chmod(0o755)
    firmware = pawl.source("int main(void) {}")
    for _ in range(3):
        pawl.passes(firmware, CC=str(wrapper))
    assert log.read_text() == "\n\n"  # One compilation and one link.


def test_runs_at_the_same_time_share_a_build(pawl):
    firmware = pawl.source(PRINT_VALUE)
    with ThreadPoolExecutor() as pool:
        outputs = pool.map(lambda _: printed(pawl, firmware, "-DVALUE=5"), range(4))
    assert list(outputs) == ["5"] * 4


def test_an_image_that_is_not_firmware_is_refused(pawl):
    assert "does not answer" in pawl.refuses("/bin/true")


@pytest.fixture(scope="module")
def prefix(program, tmp_path_factory):
    """An installation of the build under test, away from where it was configured to go."""
    staging = tmp_path_factory.mktemp("staging")
    command = ["meson", "install", "--no-rebuild", "--quiet", "--destdir", staging]
    subprocess.run([*command, "-C", program.parents[1]], check=True)
    (installed,) = staging.rglob("bin/pawl")
    return installed.parents[1]


def test_an_installation_needs_no_checkout(pawl, prefix):
    installed = replace(pawl, program=prefix / "bin/pawl")
    pawl.write("button_led.c", BUTTON_LED.read_bytes())
    scenario = pawl.write("test.yaml", BUTTON_LED.with_suffix(".yaml").read_bytes())
    cache = pawl.folder / "cache"
    assert installed.passes(scenario, XDG_CACHE_HOME=str(cache))["serial"] == "count 1\n"
    (recipe,) = cache.rglob("build.ninja")
    assert f"{ROOT}/" not in recipe.read_text()


def test_an_image_built_through_pkg_config_runs(pawl, prefix):
    (description,) = prefix.rglob("pawl-sim.pc")
    query = ["pkg-config", f"--define-variable=prefix={prefix}", "--cflags", "--libs", description]
    flags = shlex.split(subprocess.check_output(query, text=True))
    firmware = pawl.source("int main(void)\n{\n    for (volatile int i = 0; !i;) {}\n}")
    for source, image in [(BUTTON_LED, "good.elf"), (firmware, "bad.elf")]:
        command = [*shlex.split(os.environ.get("CC", "cc")), source, "-o", image, *flags]
        subprocess.run(command, cwd=pawl.folder, check=True)

    steps = ["set-pin: {pin: 16, value: 0}", "wait-serial: count 1"]
    assert printed(pawl, pawl.scenario("good.elf", steps)) == "count 1\n"
    failure = pawl.fails("bad.elf")
    assert (failure["kind"], failure["line"]) == ("livelock", pawl.line_of(firmware, "for ("))
