"""Files that are no image, and declarations that make no sense."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from exploring import explore
from imaging import LOST_UPDATE, image, tool
from support import Pawl

# ---- Bad input ----


@pytest.fixture(scope="module")
def sound(program, environment, tmp_path_factory):
    pawl = Pawl(program, tmp_path_factory.mktemp("sound"), environment)
    return (pawl.folder / image(pawl, LOST_UPDATE, "-DFIXED")).read_bytes()


@pytest.mark.sanitized
@given(share=st.floats(0, 1, exclude_max=True))
def test_an_image_that_is_cut_short_is_refused(pawl, sound, share):
    name = pawl.write("cut.elf", sound[: 4 + int(share * (len(sound) - 4))])
    assert "cut.elf: not a test: the ELF file is cut short" in pawl.refuses(name)


@pytest.mark.sanitized
def test_a_file_that_is_no_such_image_is_refused(pawl, sound):
    pawl.write("plain.c", "void _start(void) { for (;;) {} }")
    gcc = ["arm-none-eabi-gcc", "-nostdlib", "plain.c", "-o"]
    tool(pawl, *gcc, "object.elf", "-c")
    tool(pawl, *gcc, "a9.elf", "-mcpu=cortex-a9")
    tool(pawl, *gcc, "bare.elf", "-mcpu=cortex-m3")
    pawl.write("risc-v.elf", sound[:18] + b"\xf3" + sound[19:])
    pawl.write("text.elf", "no image")
    for name, cause in {
        "object.elf": "no linked image",
        "a9.elf": "built for another core",
        "bare.elf": "has no vector table",
        "risc-v.elf": "not for a little-endian Cortex-M",
        "text.elf": "nor an ELF image",
        str(pawl.program): "no ELF image for a Cortex-M",
    }.items():
        assert cause in explore(pawl, name)["message"]


@pytest.mark.sanitized
@pytest.mark.parametrize(
    ("option", "key", "cause"),
    [
        ("--irq=240", "irqs: 240", "they run from 0 to 239"),
        ("--irq=37:0", "irqs: [{line: 37, times: 0}]", "the times are not from 1"),
        ("--memory=ccm:1", "memory: {start: ccm, size: 1}", "is no start and size"),
        ("--memory=0:33M", "memory: {start: 0, size: 33M}", "is not from 1 to 32M"),
        ("--memory=0xDFFFFFFF:2", "memory: {start: 0xDFFFFFFF, size: 2}", "its own registers"),
        ("--core=m7", "core: m7", "unknown core `m7`"),
        ("--priority-bits=9", "priority-bits: 9", "from 2 to 8"),
        ("--model=none.c", "models: none.c", "there is no C file `none.c`"),
    ],
)
def test_a_bad_declaration_is_refused(pawl, sound, option, key, cause):
    app = pawl.write("app.elf", sound)
    assert cause in pawl.refuses(app, option)
    message = pawl.refuses(pawl.write("test.yaml", f"firmware: {app}\nexplore: true\n{key}"))
    assert "test.yaml:3: " in message
    assert cause in message


def test_parts_are_refused(pawl, sound):
    head = f"firmware: {pawl.write('app.elf', sound)}\nexplore: true"
    name = pawl.write("test.yaml", f"{head}\nparts: {{knob: {{type: analog, pin: 26}}}}")
    assert "parts are wired to Pawl's drivers" in pawl.refuses(name)


def test_a_function_to_fail_at_must_exist(pawl, sound):
    assert "no function `oops`" in pawl.refuses(pawl.write("app.elf", sound), "--fail-at=oops")
