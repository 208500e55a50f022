"""Builds the manual's projects outside the checkout, through to a passing scenario."""

import re
import shlex
import shutil
import struct
import subprocess
from dataclasses import replace

import pytest

from devices import alone
from outside import blocks, file_name, shell, try_shell
from support import BUTTON_LED, ROOT

PAGES = ["docs/projects.md", "docs/cmake.md"]
LISTINGS = {file_name(block): block for page in PAGES for _, block in blocks(page)}

# Without optimisation Pawl builds in half the time. The simulator is optimised regardless.
SETUP = "meson setup build --buildtype plain"


def start_project(pawl, *names):
    """A new project with files from the page, whose scenario names an image."""
    shell(pawl, "pawl new . && sed -i 's/^firmware: .*/firmware: firmware/' lamp.yaml")
    for name in names:
        (pawl.folder / name).parent.mkdir(exist_ok=True)
        (pawl.folder / name).write_text(LISTINGS[name])


@pytest.fixture
def repository(pawl, tmp_path_factory):
    """A git repository of the working tree as it is now, committed or not."""
    folder = tmp_path_factory.mktemp("repository")
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    git = "git -c user.name=Test -c user.email=test@example.org -c commit.gpgsign=false"
    shell(replace(pawl, folder=folder), f"git init -q && git add . && {git} commit -qm All")
    return folder


@pytest.fixture
def for_host_only(pawl):
    """With no Arm compiler that works, a build of Pawl leaves the devices out, and is quick."""
    pawl.script("bin/arm-none-eabi-gcc", "exit 1")
    pawl.environment = pawl.environment | {"PATH": f"{pawl.folder}/bin:{pawl.environment['PATH']}"}


@pytest.fixture
def installed(pawl, program, tmp_path_factory):
    """The `pawl` of an installation, which pkg-config finds too."""
    staging = tmp_path_factory.mktemp("staging")
    command = ["meson", "install", "--no-rebuild", "--quiet", "--destdir", staging]
    subprocess.run([*command, "-C", program.parents[1]], check=True)
    (command,) = staging.rglob("bin/pawl")
    (description,) = staging.rglob("pawl-sim.pc")
    for path in description.parent.iterdir():
        path.write_text(path.read_text().replace("prefix=", f"prefix={staging}", 1))
    environment = pawl.environment | {
        "PKG_CONFIG_PATH": str(description.parent),
        "CMAKE_PREFIX_PATH": str(command.parents[1]),
    }
    return replace(pawl, program=command, environment=environment)


def test_an_installation_serves_pkg_config_and_cmake(installed):
    start_project(installed, "build.sh", "CMakeLists.txt")
    with (installed.folder / "main.c").open("a") as source:
        source.write("#include <math.h>\ndouble needs_libm(double x) { return cbrt(x); }\n")
    shell(installed, "sh -e build.sh && sed 's/: firmware/&.elf/' lamp.yaml >qemu.yaml")
    installed.passes("lamp.yaml")
    installed.passes("qemu.yaml", "--target", "qemu")
    output = shell(installed, "cmake -B out -G Ninja && ninja -C out && cd out && ctest -V")
    assert "1 passed, 0 failed" in output


@pytest.mark.parametrize("package", ["m33", "qemu", "pico2_harness", "pico2", "pico2_release"])
def test_cmake_links_for_each_device(installed, pawl, package):
    start_project(installed, "CMakeLists.txt", "arm.cmake")
    shutil.copy(BUTTON_LED, installed.folder / "main.c")
    shell(
        installed,
        f"sed -i s/pawl::sim/pawl::{package}/ CMakeLists.txt\n"
        "cmake -B out -G Ninja -DCMAKE_TOOLCHAIN_FILE=arm.cmake && ninja -C out",
    )
    if target := {"m33": "m33", "qemu": "qemu", "pico2_harness": "pico2-model"}.get(package):
        steps = ["delay: 100ms", "set-pin: {pin: 16, value: 0}", "wait-serial: count 1"]
        installed.passes(installed.scenario("out/firmware", steps), "--target", target)
    else:
        assert alone(pawl, "out/firmware", ms=200, pins=["16=0@100"]).stdout == b"count 1\n"


def test_cmake_takes_cxx_and_scenarios_that_name_sources(installed):
    shell(installed, "pawl new .")
    recipe = LISTINGS["CMakeLists.txt"].replace("lamp C)", "lamp CXX)")
    recipe = recipe.replace("main.c", f'"{ROOT}/core/tests/firmware/classes.cpp"')
    installed.write(
        "CMakeLists.txt", recipe.replace("IMAGE firmware", "TARGET m33 OPTIONS --seed 2")
    )
    output = shell(installed, "cmake -B out -G Ninja && ninja -C out && cd out && ctest -V")
    assert re.search(r"lamp.m33 \.+ +Passed", output)
    installed.passes("out/firmware")


def test_an_installation_has_the_sources_of_a_guest(installed):
    start_project(installed, "arm.cmake")
    recipe = {file_name(it): it for _, it in blocks("docs/porting.md")}["CMakeLists.txt"]
    recipe = recipe.replace("add_subdirectory", "find_package").replace(
        "(tasks)", "(tasks PORT own)"
    )
    installed.write("CMakeLists.txt", recipe.replace(" startup.c", ""))
    source = installed.program.parents[1] / "share/pawl/source"
    shutil.copytree(source / "core/cortex_m/template", installed.folder / "own")
    flags = "-DCMAKE_TOOLCHAIN_FILE=arm.cmake -DCMAKE_C_FLAGS=-mcpu=cortex-m4"
    shell(installed, f"cmake -B out -G Ninja {flags} && ninja -C out $PWD/own/clock.c^")
    assert (
        "share/pawl/source/core/src/sync/mutex.c"
        in (installed.folder / "out/build.ninja").read_text()
    )
    assert (source / "hal_rp2350/sdk/port.c").exists()


@pytest.mark.usefixtures("for_host_only")
def test_cmake_fetches_pawl_from_a_git_url(pawl, repository):
    shell(pawl, "pawl new .")
    fetch = LISTINGS["fetch.cmake"].replace("PAWL_URL", repository.as_uri())
    pawl.write("CMakeLists.txt", re.sub(r"find_package.*\n", fetch, LISTINGS["CMakeLists.txt"]))
    output = shell(pawl, "cmake -B build && cmake --build build -j2 && cd build && ctest -V")
    assert "pawl-build/meson/tools/pawl" in output
    assert "1 passed, 0 failed" in output

    shell(pawl, "sed -i 's/seconds(30)/seconds(29)/' main.c && cmake --build build")
    assert "expect-blink failed" in try_shell(pawl, "cd build && ctest -V").stdout


@pytest.mark.parametrize(("name", "problem"), [("none", "No such"), ("main.c", "it is no ELF")])
def test_an_image_must_be_one(pawl, name, problem):
    shell(pawl, "pawl new .")
    assert f"--image: cannot use `{name}`: {problem}" in pawl.refuses(".", "--image", name)


def test_an_installation_instruments_and_builds_for_the_pico(installed):
    shell(installed, "pawl new .")
    installed.passes(".", "--sanitize", "--coverage", "coverage")
    assert list(installed.folder.glob("coverage/pawl/*/0.gcda"))
    shell(
        installed,
        "arm-none-eabi-gcc -c main.c $(pkg-config --cflags pawl-pico2)\n"
        "arm-none-eabi-gcc main.o -o alone $(pkg-config --libs pawl-pico2)\n"
        "pawl flash alone --output alone.uf2",
    )
    assert (installed.folder / "alone.uf2").read_bytes().startswith(b"UF2\n")


def test_an_installation_builds_a_release(installed, pawl):
    shutil.copy(BUTTON_LED, installed.folder / "main.c")
    installed.write("release.sh", LISTINGS["release.sh"])
    assert shell(installed, "sh -e release.sh 2>&1") == ""
    assert alone(pawl, "release.elf", ms=200, pins=["16=0@100"]).stdout == b"count 1\n"
    assert installed("flash", "--release", "main.c", "--output", "own.uf2").returncode == 0
    documented, own = (installed.folder / name for name in ["release.uf2", "own.uf2"])
    assert documented.stat().st_size == own.stat().st_size


def test_a_release_library_of_another_gcc_is_refused(installed):
    (library,) = installed.program.parents[1].rglob("libpawl-pico2-release.a")
    version = subprocess.check_output(["arm-none-eabi-gcc", "-dumpversion"], text=True)
    # Each object's header for link-time optimisation: major and minor version, and "no code".
    header, older = (struct.pack("<hhB", int(version.split(".")[0]) - n, 0, 1) for n in (0, 1))
    library.write_bytes(library.read_bytes().replace(header, older))
    run = installed("flash", "--release", BUTTON_LED, "--output", "release.uf2")
    assert run.returncode == 2
    assert "--release needs the version of gcc that built Pawl" in run.stderr


@pytest.mark.usefixtures("for_host_only")
def test_a_meson_subproject(pawl, repository):
    start_project(pawl, "meson.build", "subprojects/pawl.wrap")
    wrap = pawl.folder / "subprojects/pawl.wrap"
    wrap.write_text(wrap.read_text().replace("PAWL_URL", repository.as_uri()))
    output = shell(pawl, f"{SETUP} --force-fallback-for pawl && meson test -C build --verbose")
    assert "subprojects/pawl/tools/pawl run" in output
    assert "1 passed, 0 failed" in output
    assert shell(pawl, "meson test -C build --list --no-rebuild").split() == ["lamp"]

    shell(pawl, "sed -i 's/seconds(30)/seconds(29)/' main.c")
    run = try_shell(pawl, "meson test -C build --verbose")
    assert run.returncode != 0
    assert "expect-blink failed" in run.stdout


@pytest.mark.usefixtures("for_host_only")
def test_an_archive_holds_the_whole_tree_and_serves_make(pawl, repository):
    """The two tests above build the command from that same tree."""
    tree = replace(pawl, folder=repository)
    shell(tree, f"{SETUP} && meson dist -C build --no-tests --formats gztar")
    (archive,) = repository.glob("build/meson-dist/*.tar.gz")
    shell(pawl, f"mkdir pawl && tar -xf {shlex.quote(str(archive))} -C pawl --strip-components 1")
    shell(tree, f"git --work-tree={shlex.quote(str(pawl.folder))}/pawl diff --exit-code --stat")
    shutil.rmtree(repository)
    start_project(pawl, "Makefile")
    assert "warning" not in shell(pawl, "make -j2")
    pawl.passes("lamp.yaml")


def test_a_64_bit_simulator_works_and_says_so(pawl):
    shell(
        pawl,
        f"meson setup build {shlex.quote(str(ROOT))} -Dsim32=disabled -Dwerror=true\n"
        "ninja -C build sim/libpawl-sim.a",
    )
    # The command takes its targets from beside it.
    wide = replace(pawl, program=shutil.copy(pawl.program, pawl.folder / "build/tools"))
    test = wide.passes(wide.source('int main(void) { printf("%zu", sizeof(long)); }'))
    assert test["serial"] == "8"
    assert "This simulator is 64-bit" in test["caveats"][0]
    overflow = wide.fails(ROOT / "sim/tests/thread_stack.c", "-DLOCALS=4096")
    assert "stack overflow" in overflow["message"]
    assert "This simulator is 64-bit" in overflow["report"]
    for name in ["sim/tests/firmware/spin_detection.c", "core/tests/firmware/threads.c"]:
        wide.passes(ROOT / name)


def test_the_documented_flags_are_those_of_pawl(program):
    section = (program.parent / "targets.ini").read_text().split("[sim]\n")[1].split("\n[")[0]
    lists = dict(line.split("=", 1) for line in section.splitlines())
    stated = dict(re.findall(r"^(\w+) = (.*)", LISTINGS["Makefile"], re.M))
    words = " ".join(stated[it] for it in ["WIDTH", "COMMON", "FIRMWARE_FLAGS"]).split()
    documented = set(words) - {"-MMD", "-std=gnu11", "\\"}
    assert documented == set(lists["gcc-flags"].split(";"))
    assert ["-m32", *stated["LINK_FLAGS"].split()] == lists["link-flags"].split(";")
    only_clang = [it for it in lists["clang-flags"].split(";") if it not in documented]
    assert f"`{' '.join(only_clang)}`" in (ROOT / "docs/projects.md").read_text()
