"""`pawl` builds what it is given, never runs a stale build, and works once installed."""

import json
import os
import shlex
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from support import BUTTON_LED, ROOT

PRINT_VALUE = 'int main(void) { printf("%d", VALUE); }'


def printed(pawl, *arguments, **variables):
    return pawl.passes(*arguments, **variables)["serial"]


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


def test_a_new_header_beside_the_one_that_includes_it_rebuilds(pawl):
    pawl.write("common/board.h", '#include "value.h"\n')
    firmware = pawl.source(f'#include "../common/board.h"\n{PRINT_VALUE}', "app/main.c")
    for folder, value in [("far", "1"), ("common", "2")]:
        pawl.write(f"{folder}/value.h", f"#define VALUE {value}\n")
        assert printed(pawl, firmware, "-Ifar") == value


def test_a_new_header_that_is_only_asked_about_rebuilds(pawl):
    asks = '#if __has_include("extra.h")\n#define VALUE 2\n#else\n#define VALUE 1\n#endif'
    firmware = pawl.source(f"{asks}\n{PRINT_VALUE}")
    assert printed(pawl, firmware) == "1"
    pawl.write("extra.h", "")
    assert printed(pawl, firmware) == "2"


@pytest.mark.parametrize("switch", [Path.symlink_to, lambda board, to: to.rename(board)])
def test_a_folder_that_takes_anothers_place_rebuilds(pawl, switch):
    firmware = pawl.source(f'#include "board/value.h"\n{PRINT_VALUE}')
    board = pawl.folder / "board"
    for value in "12":
        pawl.write(f"{value}/value.h", f"#define VALUE {value}\n")
    for value in "12":
        switch(board, pawl.folder / value)
        assert printed(pawl, firmware) == value
        board.rename(pawl.folder / f"used{value}")


def test_a_header_that_is_edited_during_its_build_rebuilds(pawl):
    header = pawl.folder / pawl.write("value.h", "#define VALUE 1\n")
    late = pawl.script("cc", f"gcc \"$@\" && sleep 0.02 && echo '#define VALUE 2' >'{header}'")
    firmware = pawl.source(f'#include "value.h"\n{PRINT_VALUE}')
    assert [printed(pawl, firmware, CC=late) for _ in range(2)] == ["1", "2"]


def test_another_compiler_of_the_same_name_rebuilds(pawl):
    firmware = pawl.source(PRINT_VALUE)
    for folder, value in [("old", "1"), ("new", "2"), ("new", "3")]:
        pawl.script(f"{folder}/my-cc", f'exec gcc -DVALUE={value} "$@"')
        path = f"{pawl.folder / folder}:{pawl.environment['PATH']}"
        assert printed(pawl, firmware, CC="my-cc", PATH=path) == value


@pytest.mark.parametrize("variable", ["CPATH", "C_INCLUDE_PATH"])
def test_a_variable_that_the_compiler_reads_rebuilds(pawl, variable):
    firmware = pawl.source(f"#include <value.h>\n{PRINT_VALUE}", "app/main.c")
    for value in "12":
        pawl.write(f"{value}/value.h", f"#define VALUE {value}\n")
    for value in "12":
        assert printed(pawl, firmware, **{variable: str(pawl.folder / value)}) == value


@pytest.mark.parametrize("pattern", ["libpawl-qemu.a", "mps2_an505.ld"])
def test_a_changed_part_of_pawl_links_again(pawl, prefix, pattern):
    shutil.copytree(prefix, pawl.folder / "prefix")
    installed = replace(pawl, program=pawl.folder / "prefix/bin/pawl")
    firmware = pawl.source("int main(void) {}")
    installed.passes(firmware, "--target", "qemu")
    (part,) = pawl.folder.rglob(pattern)
    part.write_text("spoilt {")
    os.utime(part, (1e9, 1e9))
    assert "does not build" in installed.refuses(firmware, "--target", "qemu")


@pytest.mark.parametrize("name", ["firmware", "0.o", "build.ninja", "inputs", "digests"])
def test_a_damaged_cache_mends_itself(pawl, name):
    pawl.environment = pawl.environment | {"XDG_CACHE_HOME": str(pawl.folder / "cache")}
    first = pawl.source("int value(void);\n" + PRINT_VALUE.replace("VALUE", "value()"))
    for value in "112":
        if value != "1" or not (pawl.folder / "b.c").exists():
            pawl.source(f"int value(void) {{ return {value}; }}", "b.c")
        assert printed(pawl, first, "b.c") == value
        (file,) = pawl.folder.glob(f"cache/pawl/*/{name}")
        os.truncate(file, file.stat().st_size // 2)


def test_a_broken_build_never_runs_the_last_good_one(pawl):
    pawl.write("value.h", "#define VALUE 1\n")
    firmware = pawl.source(f'#include "value.h"\n{PRINT_VALUE}')
    assert printed(pawl, firmware) == "1"
    (pawl.folder / "value.h").unlink()
    for _ in range(2):
        assert "value.h" in pawl.refuses(firmware)
    pawl.write("value.h", "#define VALUE 2\n")
    assert printed(pawl, firmware) == "2"


def test_only_what_has_changed_is_compiled_again(pawl):
    log = pawl.folder / "calls"
    wrapper = pawl.script("cc", f'echo >>"{log}"\nexec gcc "$@"')
    files = [pawl.source("int main(void) {}"), pawl.source("int other;", "other.c")]
    for number in range(3):
        pawl.passes(*files, f"--junit={number}.xml", CC=wrapper)
    assert len(log.read_text()) == 3  # Two compilations and one link.
    for code, status in [("int other = ;", 2), ("int other = 1;", 0)]:
        pawl.source(code, "other.c")
        assert pawl("run", *files, CC=wrapper).returncode == status
    assert len(log.read_text()) == 6


def test_a_run_goes_on_while_another_builds_its_firmware_again(pawl):
    firmware = pawl.source("int main(void) {}")
    scenario = pawl.scenario(firmware, ["delay: 1ms"])
    with pawl.start("run", "--json", *[scenario] * 500) as long_run:
        for _ in range(3):
            (pawl.folder / firmware).touch()
            pawl.passes(firmware)
        assert json.loads(long_run.communicate()[0])["passed"] == 500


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


def test_an_embedded_file_is_never_stale(pawl, compiler):
    path = pawl.folder / "logo.txt"
    firmware = pawl.source(rf"""
        __asm__(".pushsection .rodata\nlogo: .incbin \"{path}\"\n.byte 0\n.popsection");
        extern const char logo[];
        int main(void) {{ fputs(logo, stdout); }}
    """)
    for text in ["old", "new"]:
        path.write_text(text)
        assert printed(pawl, firmware) == text
