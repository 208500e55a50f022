"""Chains of async calls, and stepping in gdb."""

import re

import pytest

from outside import blocks, file_name
from support import FIRMWARE, line_of

NESTED = FIRMWARE / "nested_calls.c"

# Each line's first word and indent, and the comment on the source line that it names.
CHAINS = [
    ("main", 0, "innermost"),
    ("called", 2, "middle"),
    ("called", 2, "blocks"),
    ("client", 0, "select"),
    ("branch 1", 2, "innermost"),
    ("called", 4, "middle"),
    ("called", 2, "outermost"),
]
EXPECTED = [(word, indent, line_of(NESTED, f"/* {mark} */")) for word, indent, mark in CHAINS]


def chains_in(text, margin):
    pattern = rf"^{margin}( *)(?:thread )?(main|client|called|branch \d) .*nested_calls.c:(\d+)"
    return [
        (word, len(indent), int(line)) for indent, word, line in re.findall(pattern, text, re.M)
    ]


def debug(pawl, commands, *arguments):
    return pawl.debug(commands, *arguments).stderr.replace("(gdb) ", "")


def test_a_report_has_each_chain(pawl, target):
    assert chains_in(pawl.fails("--target", target, NESTED)["report"], "  ") == EXPECTED


def test_a_search_s_finding_has_them_too(pawl):
    assert chains_in(pawl("explore", NESTED).stdout, "  ") == EXPECTED


@pytest.mark.parametrize("before", ["", "PAWL_AWAIT(pawl_yield());"])
def test_a_branch_that_fails_has_its_chain(pawl, before):
    firmware = pawl.source(f"""
        PAWL_ASYNC(inner, {{}}) {{ {before} abort(); }} PAWL_END
        PAWL_ASYNC(outer, {{ inner_frame call; }})
        {{ PAWL_AWAIT(pawl_yield()); PAWL_AWAIT(pawl_call(inner, &self->call)); }} PAWL_END
        PAWL_TASK(task, {{ PAWL_BRANCHES(2) race; outer_frame call; }})
        {{ PAWL_AWAIT(pawl_within(&self->race, pawl_ms(1), pawl_call(outer, &self->call))); }}
        PAWL_END
        int main(void) {{ pawl_spawn(task, 1); pawl_run(); }}
    """)
    report = pawl.fails(firmware)["report"]
    assert "branch 0 is at" in report
    assert f"{'called from' if before else 'is at'} pawl_call(inner" in report


def test_a_recursive_call_is_told_each_time(pawl):
    firmware = pawl.source("""
        static pawl_waker never;
        PAWL_ASYNC_DECLARE(descend, { int left; });
        static descend_frame frames[21];
        PAWL_ASYNC_DEFINE(descend) {
            PAWL_AWAIT_UNTIL(&never, self->left);
            PAWL_AWAIT(pawl_call(descend, &frames[self->left - 1], self->left - 1));
        } PAWL_END
        int main(void) { PAWL_BLOCK(pawl_call(descend, &frames[20], 20)); }
    """)
    assert pawl.fails(firmware)["report"].count("called from") == 21


@pytest.mark.parametrize("where", ["sim", "m33"])
def test_gdb_has_each_chain(pawl, where):
    output = debug(pawl, "break pawl_port_sleep\ncontinue\npawl-tasks\n", "--target", where, NESTED)
    assert chains_in(output, "") == EXPECTED[3:] + EXPECTED[:3]


@pytest.mark.parametrize("target", ["sim", "m33", "pico2-model"])
def test_the_manual_s_session_steps_over_an_await(pawl, target):
    listings = blocks("docs/debugging.md")
    pawl.write("total.c", next(it for _, it in listings if file_name(it) == "total.c"))
    session = next(it for _, it in listings if "(gdb)" in it).splitlines()
    commands = [line.removeprefix("(gdb) ") for line in session if line.startswith("(gdb)")]
    output = debug(pawl, "\n".join([*commands, ""]), "--target", target, "total.c")
    shown = [" ".join(line.split()) for line in session if not line.startswith(("(gdb)", "$ "))]
    assert re.search(".*".join(map(re.escape, shown)), " ".join(output.split())), output


CALLER = """
    PAWL_ASYNC(inner, { int unused; }) { PAWL_AWAIT(pawl_sleep(pawl_ms(1))); }
    PAWL_END
    PAWL_TASK(outer, { inner_frame frame; int count; })
    {
        PAWL_AWAIT(pawl_sleep(pawl_ms(1))); /* FIRST */
        PAWL_AWAIT(pawl_call(inner, &self->frame));
        self->count++; /* LAST */
    }
    PAWL_END
    int main(void) { pawl_spawn(outer, 1); pawl_run(); }
"""


@pytest.mark.parametrize("target", ["sim", "m33"])
@pytest.mark.parametrize("name", ["main.c", "main.cpp"])
def test_it_steps_over_an_async_call(pawl, target, name):
    pawl.source(CALLER, name)
    commands = f"tbreak {name}:{pawl.line_of(name, 'FIRST')}\ncontinue\npawl-next\npawl-next\n"
    output = debug(pawl, commands + "info line *$pc\ncontinue\n", "--target", target, name)
    assert f"Line {pawl.line_of(name, 'LAST')} of" in output, output
