"""Bad input exits with status 2, and gives its place and its cause on standard error."""

import pytest

from support import BUTTON_LED, PUPPET

pytestmark = pytest.mark.sanitized

PARTS = "parts: {key: {type: button, pin: 2}, lamp: {type: led, pin: 3}}"
HEAD = f"firmware: {PUPPET}\n"
STEPS = "steps: [delay: 1ms]\n"


def repeats(depth, times=1):
    return f"repeat: {{times: {times}, steps: [" * depth + "delay: 1us" + "]}" * depth


BAD_STEPS = [
    ("dealy: 1ms", "unknown step `dealy`; did you mean `delay`?"),
    ("take-screenshot: {}", "the choices are delay, set-pin"),
    ("delay:1ms", "expected a step"),
    ("set-pin: {pin:2, value: 0}", "put a space after the colon"),
    ("set-pin: {pin: 2, vaule: 0}", "unknown key `vaule`; did you mean `value`?"),
    ("set-pin: {pin: 2, pin: 3, value: 0}", "`pin` is given twice"),
    ("set-pin: {pin: 2}", "`value` is missing"),
    ("set-pin: 2", "expected `key: value` pairs"),
    ("{wait-serial: ok, timeout: 1s}", "unknown key `timeout` beside `wait-serial`"),
    ("{name: only a label}", "expected a step"),
    ("wait-serial: error #3", "put the text in double quotes"),
    ("delay:", "the value is missing"),
    ("delay: 10", "has no unit"),
    ("delay: 10 m", "has an unknown unit"),
    ("delay: -1ms", "is negative"),
    ("delay: 1,5s", "has a comma"),
    ("delay: 0.5us", "not a whole number of microseconds"),
    ("delay: 876001h", "out of range"),
    (f"delay: {2**64 + 1}us", "out of range"),
    ('delay: "1ms\\0 or so"', "a null byte follows `1ms`"),
    ('"delay\\0ed": 1ms', "a null byte follows `delay`"),
    ("delay: [1ms]", "expected a single value"),
    ("expect-pin: {pin: 30, value: 0}", "there is no pin `30`"),
    ("expect-pin: {pin: -1, value: 0}", "there is no pin `-1`"),
    (f"expect-pin: {{pin: {2**32 + 3}, value: 0}}", "there is no pin"),
    ("expect-pin: {pin: lmap, value: 0}", "unknown part `lmap`; did you mean `lamp`?"),
    ("expect-pin: {part-id: lamp, pin: 4, value: 0}", "either the part or the pin"),
    ("expect-pin: {pin: 3, value: 2}", "unknown level `2`"),
    ("expect-pin: {pin: 3, value: z}", "unknown level `z`"),
    ("set-pin: {pin: 2, value: z, bounce: 1ms}", "cannot bounce"),
    ("set-pin: {pin: 2, value: 0, bounce: {for: 1ms, times: 1001}}", "from 1 to 1000"),
    ("press: lamp", "`lamp` is not a button"),
    ("set-control: {part-id: key, control: turned, value: 1}", "unknown control `turned`"),
    ("expect-edges: {pin: 3, edges: []}", "one or more edges"),
    ("expect-blink: {pin: 3, on: 1ms, off: 1ms, times: 0}", "not a whole number from 1"),
    ("expect-duty: {pin: 3, duty: 0.5, for: 1s}", "not a percentage"),
    ("expect-duty: {pin: 3, duty: 101%, for: 1s}", "out of range"),
    ("expect-duty: {pin: 3, duty: 50%, for: 0s}", "needs some time"),
    ("expect-order: first", "expected a list"),
    ("expect-order: [first worker]", "is no task's name"),
    ('wait-serial: ""', "the value is missing"),
    (f"wait-serial: {'x' * 1025}", "limit of 1024 bytes"),
    ("write-serial: [256]", "from 0 to 255"),
    ("repeat: {times: 2, steps: []}", "one or more steps"),
    ("repeat: {times: 1.5, steps: [delay: 1ms]}", "not a whole number"),
    (repeats(17), "limit of 16 deep"),
    (repeats(3, times=10_000), "limit of 10 billion actions"),
    ("repeat: {times: 101, steps: [delay: 876000h]}", "limit of 10,000 years"),
    ("&loop {repeat: {times: 1, steps: [*loop]}}", "must have ended before it"),
    ("[" * 10_000, "limit of 64 deep"),
]

# The file, the line to blame, and the cause.
BAD_FILES = [
    ("", 1, "the file is empty"),
    ("# nothing but a comment\n---\n", 1, "the file is empty"),
    ("just words\n", 1, "expected `key: value` pairs"),
    (HEAD, 1, "`steps` is missing"),
    (STEPS, 1, "`firmware` is missing"),
    (HEAD + "steps:\n", 2, "one or more steps"),
    (HEAD + "stpes: []\n", 2, "unknown key `stpes`; did you mean `steps`?"),
    (HEAD + STEPS + STEPS, 3, "`steps` is given twice"),
    (HEAD + STEPS + "---\n" + HEAD, 4, "a second document"),
    (HEAD + "steps:\n\t- delay: 1ms\n", 3, "not tabs"),
    (HEAD + 'steps:\n  - wait-serial: "open\n', 4, "from line 3"),
    (HEAD + "steps: [*nothing]\n", 2, "undefined alias"),
    (HEAD + "steps:\n  - delay: 1\xb5s\n", 3, "save the file as UTF-8"),
    ("name:\xc2\xa0Pasted\n" + HEAD, 2, "no-break spaces"),
    (STEPS + "firmware: gone.c\n", 2, "cannot use the firmware `gone.c`: No such file"),
    (STEPS + "firmware: test.yaml\n", 2, "neither a .c, .cpp or .S file nor an ELF image"),
    (HEAD + STEPS + "include-dirs: gone\n", 3, "there is no folder `gone`"),
    (HEAD + STEPS + "start-time: 5\n", 3, "has no unit"),
    (HEAD + STEPS + "parts: {a: {type: servo, pin: 1}}\n", 3, "unknown type of part"),
    (HEAD + STEPS + "parts:\n a: {type: led, pin: 1}\n b: {type: led, pin: 1}\n", 5, "belongs to"),
    (HEAD + STEPS + "parts:\n a: {type: led, pin: 1}\n A: {type: led, pin: 2}\n", 5, "two parts"),
]

BAD_ARGUMENTS = [
    ([], "name a scenario"),
    (["gone.yaml"], "gone.yaml: there is no such file or folder"),
    (["."], "no tests here"),
    ([BUTTON_LED, "--frobnicate"], "--frobnicate"),
    ([BUTTON_LED, "--target", "z80"], "unknown target `z80`"),
    ([BUTTON_LED, "--seed", "many"], "--seed"),
    ([BUTTON_LED, "--work-limit", "0"], "--work-limit"),
    ([BUTTON_LED, "--junit", "gone/report.xml"], "cannot write gone/report.xml"),
    ([BUTTON_LED, "--junit", "mine.yaml"], "would overwrite mine.yaml"),
]


def short(value):
    return str(value).replace(HEAD, "")[:40]


@pytest.mark.parametrize(("step", "cause"), BAD_STEPS, ids=short)
def test_a_bad_step(pawl, step, cause):
    message = pawl.refuses(pawl.scenario(PUPPET, ["delay: 1ms", step], head=PARTS))
    assert message.startswith("test.yaml:4: ")
    assert cause in message


@pytest.mark.parametrize(("content", "line", "cause"), BAD_FILES, ids=short)
def test_a_bad_file(pawl, content, line, cause):
    message = pawl.refuses(pawl.write("test.yaml", content.encode("latin-1")))
    assert message.startswith(f"test.yaml:{line}: ")
    assert cause in message


@pytest.mark.parametrize(("arguments", "cause"), BAD_ARGUMENTS, ids=[it[1] for it in BAD_ARGUMENTS])
def test_bad_arguments(pawl, arguments, cause):
    assert cause in pawl.refuses(*arguments)
    assert pawl.report(*arguments)["result"] == "error"


def test_json_gives_the_place_of_bad_input(pawl):
    (test,) = pawl.report(pawl.scenario(PUPPET, ["delay: 10"]))["tests"]
    assert (test["failure"]["file"], test["failure"]["line"]) == ("test.yaml", 3)


def test_a_file_past_the_size_limit(pawl):
    assert "limit of 32 MiB" in pawl.refuses(pawl.write("test.yaml", b"#" * (32 * 2**20 + 1)))


def test_aliases_that_multiply_past_the_limit(pawl):
    steps = ["&a0 {set-pin: {pin: 2, value: 0, bounce: {for: 2ms, times: 1000}}}"]
    steps += [
        f"&a{n + 1} {{repeat: {{times: 1, steps: [*a{n}, *a{n}, *a{n}]}}}}" for n in range(15)
    ]
    assert "limit of 2 million actions" in pawl.refuses(pawl.scenario(PUPPET, steps))


def test_the_deepest_repeat_allowed_runs(pawl):
    assert pawl.passes(pawl.scenario(PUPPET, [repeats(16, times=2)]))["time_us"] == 2**16


def test_a_compile_error_names_both_files(pawl, compiler):
    firmware = pawl.write("main.c", "int main(void)\n{\n    return missing;\n}\n")
    message = pawl.refuses(pawl.scenario(firmware, ["delay: 1ms"]))
    assert message.startswith("test.yaml:1: the firmware does not build")
    assert "main.c:3:" in message


def test_firmware_without_main(pawl):
    assert "`main'" in pawl.refuses(pawl.write("empty.c", ""))


def test_bad_input_outranks_a_failure_and_stops_no_other_test(pawl):
    pawl.scenario(PUPPET, ["dealy: 1ms"], "a.yaml")
    pawl.scenario(PUPPET, ["expect-pin: {pin: 3, value: 1}"], "b.yaml")
    pawl.scenario(PUPPET, ["delay: 1ms"], "c.yaml")
    run = pawl("run", ".")
    assert run.returncode == 2
    assert run.stdout.endswith("1 passed, 1 failed, 1 could not run\n")


@pytest.mark.parametrize("arguments", [[], ["rnu"]])
def test_no_such_command(pawl, arguments):
    run = pawl(*arguments)
    assert (run.returncode, run.stdout) == (2, "")
    assert "Usage: pawl" in run.stderr
