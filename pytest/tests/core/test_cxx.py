"""Firmware in C++, alone and beside C."""

import re
import shutil

import pytest

from mistakes import ALLOWED, PRELUDE, WRONG, YIELD
from outside import shell, try_shell
from support import ROOT, files

HEADERS = [
    name.split("include/")[1]
    for name in files("core/include/pawl/**/*.h", "hal_rp2350/include/pawl_rp2350*.h")
    if "/detail/" not in name
]
INCLUDES = f"-I{ROOT}/core/include -I{ROOT}/sim/include -idirafter {ROOT}/hal_rp2350/include"
STRICT = f"{INCLUDES} -std=c++17 -Wall -Wextra -Wshadow -Werror"
COMPILERS = ["g++", "clang++"]


def include_all(pawl, name, more=""):
    return pawl.write(name, "".join(f"#include <{it}>\n" for it in HEADERS) + more)


@pytest.mark.parametrize("build", ["", "-DPAWL_RELEASE"])
@pytest.mark.parametrize("cxx", COMPILERS)
def test_every_header_is_valid_and_declares_c_functions(pawl, cxx, build):
    shell(pawl, f"gcc {INCLUDES} {build} -fsyntax-only -aux-info listed {include_all(pawl, 'a.c')}")
    names = set(re.findall(r"\*/ extern .*?\b(pawl_\w+) \(", (pawl.folder / "listed").read_text()))
    assert len(names) > 100
    uses = "".join(f"auto *use_{name} = &{name};\n" for name in names)
    shell(pawl, f"{cxx} {STRICT} {build} -c {include_all(pawl, 'all.cpp', uses)}")
    assert set(shell(pawl, "nm -uj all.o").split()) == names


def test_classes_run_on_every_target(pawl, target):
    firmware = ROOT / "core/tests/firmware/classes.cpp"
    run = pawl("run", "--target", target, "--cflags=-Wall -Wextra -Wshadow", firmware)
    assert (run.returncode, run.stderr) == (0, ""), run.stdout


def test_classes_pass_under_the_sanitizers(pawl, compiler):
    pawl.passes("--sanitize", ROOT / "core/tests/firmware/classes.cpp")


# Between them they use each primitive.
PORTABLE = (
    "condition event_queue_model flags once pipe priority_channel pubsub recursive_mutex rwlock"
)
PORTABLE += " select semaphore service watch zero_copy_model"


@pytest.mark.parametrize("name", PORTABLE.split())
def test_a_test_of_the_core_passes_as_cxx(pawl, name):
    folder = ROOT / "core/tests/firmware"
    shutil.copy(folder / f"{name}.c", pawl.folder / "main.cpp")
    pawl.passes("main.cpp", f"--cflags=-I{folder} -O0 -fpermissive -w")


SHARED = """
    #include <pawl/pawl.h>
    PAWL_BEGIN_DECLS
    typedef PAWL_CHANNEL(uint8_t, 2) bytes;
    typedef PAWL_LOCAL_SIGNAL(uint16_t) level;
    PAWL_ASYNC_DECLARE(rest, {});
    PAWL_ASYNC_DECLARE(twice, { rest_frame call; int result; });
    extern bytes queue;
    extern const size_t sizes[3];
    PAWL_END_DECLS
    #define SIZES {sizeof(bytes), sizeof(level), sizeof(twice_frame)}
"""


@pytest.mark.parametrize("how", ["--target=sim", "--release"])
def test_c_and_cxx_share_objects_and_async_functions(pawl, how):
    pawl.write("shared.h", SHARED)
    pawl.write(
        "driver.c",
        """#include "shared.h"
        bytes queue;
        const size_t sizes[] = SIZES;
        PAWL_ASYNC_DEFINE(rest) { PAWL_AWAIT(pawl_yield()); } PAWL_END
        PAWL_ASYNC_DEFINE(twice) {
            PAWL_AWAIT(pawl_call(rest, &self->call));
            PAWL_AWAIT(pawl_channel_send(&queue, 7));
            self->result *= 2;
        } PAWL_END""",
    )
    pawl.source(
        """#include "shared.h"
        int main() {
            const size_t own[] = SIZES;
            PAWL_ASSERT(!memcmp(own, sizes, sizeof own));
            twice_frame call;
            uint8_t byte;
            PAWL_BLOCK(pawl_call(twice, &call, .result = 4));
            PAWL_ASSERT(call.fields.result == 8 && pawl_channel_try_receive(&queue, &byte));
            PAWL_ASSERT(byte == 7);
            puts("shared");
        }""",
        "main.cpp",
    )
    scenario = pawl.write(
        "test.yaml",
        "firmware: [main.cpp, driver.c]\ncflags: -std=c++20 -std=gnu17\n"
        "steps: [wait-serial: shared]",
    )
    run = pawl("run", how, scenario)
    assert (run.returncode, run.stderr) == (0, ""), run.stdout


def tasks(pawl, bodies):
    """Firmware with a task for each body, on a line of its own."""
    lines = [
        f"PAWL_TASK(task{i}, {{ int turn; }}) {{ {' '.join(body.split())} }} PAWL_END"
        for i, body in enumerate(bodies)
    ]
    spawns = "".join(f"pawl_spawn(task{i}, 1);" for i in range(len(lines)))
    return pawl.source("\n".join([PRELUDE, *lines, f"int main() {{ {spawns} }}"]), "main.cpp")


OBJECTS = [
    f"struct Lock {{ ~Lock() {{ port = 0; }} }} lock; {YIELD}",
    f"const int local = port; {YIELD} port = local;",
    f"static int all[2]; for (int &each : all) {{ {YIELD} each = 1; }}",
    f"switch (port) {{ case 1: point local{{}}; {YIELD} port = local.x; }}",
]
NOT_COPYABLE = "struct T { ~T() {} }; static PAWL_SIGNAL(T) s; pawl_signal_try_take(&s, NULL);"


@pytest.mark.parametrize("cxx", COMPILERS)
def test_the_compiler_itself_refuses_wrong_types_and_objects_across_awaits(pawl, cxx):
    bodies = [*WRONG.values(), *OBJECTS, NOT_COPYABLE]
    name = tasks(pawl, bodies)
    limit = "-ferror-limit=0" if "clang" in cxx else ""
    message = try_shell(pawl, f"{cxx} {INCLUDES} -std=c++17 {limit} -w -fsyntax-only {name}").stdout
    lines = [pawl.line_of(name, f"PAWL_TASK(task{i},") for i in range(len(bodies))]
    assert [
        it for it, line in zip(bodies, lines, strict=True) if f"{name}:{line}:" not in message
    ] == []


@pytest.mark.parametrize("cxx", COMPILERS)
def test_sound_code_compiles_without_a_warning(pawl, cxx):
    # In C++ a bit-field has its declared type.
    bodies = [it.replace("bits.flag", "uint8_t(bits.flag)") for it in ALLOWED.values()]
    bodies += [
        f"switch ({subject}) {{ case {value}: {YIELD} {YIELD} break; default: {YIELD} }}"
        for subject, value in [("byte", 1), ("wide", 0), ("pawl_pull(port)", "PAWL_PULL_UP")]
    ]
    shell(pawl, f"{cxx} {STRICT} -Wno-unused-variable -O1 -S {tasks(pawl, bodies)}")


@pytest.mark.parametrize("body", [OBJECTS[0], f"point local; switch (port) {{ case 1: {YIELD} }}"])
def test_pawl_says_what_to_do_about_an_object_across_an_await(pawl, compiler, body):
    firmware = pawl.source(
        f"""{PRELUDE} namespace app {{ PAWL_TASK(task, {{}}) {{ {body} }} PAWL_END }}
        int main() {{ pawl_spawn(app::task, 1); pawl_run(); }}""",
        "main.cpp",
    )
    assert "it a field of `self`" in pawl.refuses(firmware)


def test_a_field_with_a_destructor_is_refused(pawl):
    code = "struct T { ~T(); }; PAWL_TASK(task, { T field; }) {} PAWL_END int main() {}"
    assert "a frame is never destroyed" in pawl.refuses(pawl.source(code, "main.cpp"))


def test_a_race_is_told_with_the_names_of_members(pawl):
    firmware = pawl.source(
        """namespace app {
        class Base { protected: static int instances; volatile int count = 0; };
        class Counter : Base {
          public:
            void bump() { count = count + 1; }
            int total() const { return count; }
        } counter;
        }
        static volatile bool has_fired;
        int main() {
            pawl_irq_attach(0, [] { app::counter.bump(); has_fired = true; }, 1);
            pawl_irq_enable(0);
            pawl_test_irq(0, 1);
            app::counter.bump();
            while (!has_fired) {}
            PAWL_ASSERT(app::counter.total() == 2);
        }""",
        "main.cpp",
    )
    run = pawl("explore", firmware)
    assert run.returncode == 1
    assert "counter.count" in run.stdout
    assert "`lambda` interrupts" in run.stdout
    assert f"main.cpp:{pawl.line_of(firmware, 'void bump')}" in run.stdout


def test_a_static_that_a_handler_uses_during_its_construction_is_found(pawl):
    firmware = pawl.source(
        """static volatile int port;
        static void use() { static int once = port; port = once; }
        int main() { pawl_irq_attach(0, use, 1); pawl_irq_enable(0); pawl_test_irq(0, 1); use(); }
        """,
        "main.cpp",
    )
    assert "while it is being constructed" in pawl("explore", firmware).stdout


@pytest.mark.parametrize("where", ["sim", "m33"])
def test_the_library_s_templates_work_and_fail_with_a_name(pawl, where):
    firmware = pawl.source(
        """#include <vector>
        static struct Last { ~Last() { std::vector<int>{1, 2}.at(2); } } last;
        int main() {}""",
        "main.cpp",
    )
    assert "std::out_of_range" in pawl.fails("--target", where, firmware)["report"]
