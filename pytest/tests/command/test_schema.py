"""The JSON Schema and the parser agree.

One scenario uses every key. Each mapping in it is given an unknown key, which makes the parser list
those that it knows; each key is taken out, and each value is replaced by others.
"""

import copy
import json
import re

import yaml
from jsonschema import Draft7Validator

from support import ROOT, files

SCHEMA = json.loads((ROOT / "tools/scenario.schema.json").read_text())
VALIDATOR = Draft7Validator(SCHEMA)

FULL = """
name: All
extends: all.header.yaml
firmware: [main.c]
defines: A=1
include-dirs: .
cflags: -Os
irqs: [{line: 37, times: 2}]
memory: [{start: 0x10000000, size: 64K}]
fail-at: Error_Handler
models: [main.c]
core: m4
priority-bits: 4
clock-hz: 8000000
parts:
  key: {type: button, pin: GP16, active: low, pressed: false, resistor: true}
  chip: {type: i2c-registers, sda: 4, scl: 5, address: 72, width: 8, registers: [1],
         faults: {nak: 1, stretch: 1, stuck: 1, for: 1ms}}
  peer: {type: serial, tx: 8, rx: 9, baud: 9600}
  lamp: {type: led, pin: 25, active: high}
  knob: {type: analog, pin: 26, level: 1.65V}
  wheel: {type: pulses, pin: 14, rate: 1kHz, duty: 5%}
  store: {type: spi-flash, sck: 18, mosi: 19, miso: 20, cs: 17, size: 64KiB, id: 1, memory: 1,
          erase-time: 1ms, program-time: 1ms, faults: {nak: 1}}
start-time: 1h
baud: 9600
targets: [m33]
power-cuts: 1
limits: {latency: 400, masked: 300, stack: 1024}
explore: {time: 1s, random: true, schedules: 5, atomicity: false, interruptions: 2, stall: 1ms,
          preemptions: 1, patience: 3, until: 1s, jobs: 1, as-shipped: true,
          no-reductions: false, effort: 5, on-time: true, targets: [sim], uptime: 1h,
          typical-flash: true}
version: 1
author: Someone
description: Every key
steps:
  - {delay: 1ms, name: A label}
  - set-pin: {pin: 2, part-id: board, value: 1, bounce: {for: 1ms, times: 2}}
  - set-control: {part-id: key, control: pressed, name: pressed, value: 1, bounce: 1ms}
  - press: {part-id: key, for: 1ms, bounce: 1ms}
  - expect-pin: {pin: 2, name: 2, part-id: board, value: on, expected: on}
  - wait-pin: {pin: 2, name: 2, part-id: board, value: low, expected: low, timeout: 1s}
  - expect-hold: {pin: 2, part-id: board, value: 0, for: 1s}
  - expect-edges:
      {pin: 2, part-id: board, tolerance: 1%, edges: [{value: 1, after: 1s, tolerance: 1ms}]}
  - expect-blink: {pin: 2, part-id: board, on: 1s, off: 1s, times: 2, tolerance: 1ms, timeout: 1s}
  - expect-duty: {pin: 2, part-id: board, duty: 50%, for: 1s, tolerance: 1%}
  - expect-order: {tasks: [worker#2], timeout: 1s}
  - write-serial: {text: [2, 65], part-id: peer, timeout: 1s}
  - wait-serial: {text: ready, part-id: peer, timeout: 1s}
  - wait-serial: {pattern: ready, part-id: peer, timeout: 1s}
  - set-control: {part-id: chip, control: registers, at: 1, value: [1]}
  - expect-control: {part-id: chip, control: registers, at: 1, value: {min: 1, max: 2}}
  - wait-control: {part-id: chip, control: registers, at: 1, value: [1], timeout: 1s}
  - expect-pwm: {pin: 2, part-id: board, duty: 5%, rate: 1kHz, tolerance: 1%}
  - wait-pwm: {pin: 2, part-id: board, duty: 5%, rate: 1kHz, tolerance: 1%, timeout: 1s}
  - expect-transfer: {part-id: chip, write: [1, any], read: [...], timeout: 1s}
  - wait-transfer: {part-id: chip, write: [1], read: [1], timeout: 1s}
  - inject-fault: {part-id: chip, fault: nak, times: 2, byte: 1}
  - inject-fault: {part-id: chip, fault: stuck, for: 1ms}
  - reset: pin
  - power-cuts: 0
  - expect-reset: {by: watchdog, timeout: 1s}
  - repeat: {times: 2, steps: [delay: 1ms]}
"""

VALUES = [-1, 0, 1, 30, 256, 1001, True, "1.5 ms", "2 days", "5%", "high", "a-b", [], {"x": 1}]
VALUES += ["2 V", "3Hz", "stretch", [1], {}]

# What only the parser can know, as it depends on the disk or on the rest of the file.
BEYOND_A_SCHEMA = (
    "unknown part|cannot use the firmware|there is no folder|they differ|must be more than 0"
    "|needs some time|cflags: |a header's name|no controller has|unknown control|unknown value"
    "|there is no pin `[^0-9]|is out of range|is not a whole number$|is less than"
    "|from 0 to 255$|fault lasts|there is no C file"
)


class Loader(yaml.SafeLoader):
    """As in YAML 1.2, `on` and `off` are words."""


Loader.add_constructor(
    "tag:yaml.org,2002:bool",
    lambda _, node: {"true": True, "false": False}.get(node.value, node.value),
)


def load(text):
    return yaml.load(text, Loader)


def places(value, path=()):
    yield path, value
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from places(value[key], (*path, key))


def changed(document, path, value):
    """A copy with the value at the path, or without the key if the value is None."""
    result = parent = copy.deepcopy(document)
    for key in path[:-1]:
        parent = parent[key]
    if value is None:
        del parent[path[-1]]
    else:
        parent[path[-1]] = value
    return result


def complaints(pawl, documents):
    """The parser's complaint about each document, or None. Nothing is built, as CC fails."""
    pawl.write("main.c", "")
    pawl.write("all.header.yaml", "firmware: main.c")
    for number, document in enumerate(documents):
        pawl.write(f"{number:05}.yaml", json.dumps(document))
    reports = [test["failure"]["report"] for test in pawl.report(".", CC="false")["tests"]]
    return [None if "does not build" in report else report for report in reports]


def test_the_schema_in_the_tree_is_the_generated_one(pawl):
    stored = (ROOT / "tools/scenario.schema.json").read_text()
    assert pawl("schema").stdout == stored, "run `pawl schema >tools/scenario.schema.json`"


def test_a_search_may_name_every_target_but_the_board(pawl):
    names = pawl("targets").stdout.split()
    documents = [{"firmware": "main.c", "explore": {"targets": it}} for it in names]
    refused = [it == "pico2" for it in names]
    assert set(refused) == {True, False}
    assert [it is not None for it in complaints(pawl, documents)] == refused
    assert [not VALIDATOR.is_valid(it) for it in documents] == refused


def test_the_examples_are_valid():
    Draft7Validator.check_schema(SCHEMA)
    for name in files("scenarios/**/*.yaml", "core/tests/scenarios/*.yaml", "tools/starter/*.yaml"):
        if not name.endswith(".header.yaml"):
            VALIDATOR.validate(load((ROOT / name).read_text()))


def test_the_schema_has_every_key_of_the_parser(pawl):
    full = load(FULL)
    VALIDATOR.validate(full)
    mappings = [
        (path, value)
        for path, value in places(full)
        if isinstance(value, dict) and path != ("parts",) and path[-2:-1] != ("steps",)
    ]
    documents = [changed(full, (*path, "qqqqqqqq"), 1) for path, _ in mappings]
    documents.append(changed(full, ("steps",), [{"qqqqqqqq": 1}]))
    # Some keys of a step exclude each other, so FULL has that step twice. SPI cannot stretch.
    kinds = [
        path[2:] if path[:1] == ("steps",) or path[-1:] == ("faults",) else path
        for path, _ in mappings
    ]
    keys = {kind: set() for kind in kinds}
    for kind, (_, value) in zip(kinds, mappings, strict=True):
        keys[kind].update(value)
    known = [keys[kind] for kind in kinds]
    known.append({next(iter(it)) for it in full["steps"]})
    listed = [re.search("the choices are (.*)", it)[1] for it in complaints(pawl, documents)]
    assert [set(it.split(", ")) for it in listed] == known
    assert not any(map(VALIDATOR.is_valid, documents))
    assert set(SCHEMA["properties"]) == known[0]
    assert set(SCHEMA["definitions"]["step"]["properties"]) == known[-1] | {"name"}


def test_both_accept_the_same_values(pawl):
    full = load(FULL)
    parts, steps = full.pop("parts"), full.pop("steps")
    base = {"firmware": "main.c", "steps": [{"delay": "1ms"}]}
    pieces = [(base | {key: value}, (key,)) for key, value in full.items()]
    pieces += [(base | {"parts": {name: part}}, ("parts",)) for name, part in parts.items()]
    for step in steps:
        named = {name: part for name, part in parts.items() if f"'{name}'" in str(step)}
        pieces += [(base | {"parts": named, "steps": [step]}, ("steps", 0))]
    documents = [
        changed(document, path, value)
        for document, start in pieces
        for path, _ in places(document)
        if path[: len(start)] == start
        for value in [None, *VALUES]
    ]
    documents += [base | {"steps": [{"wait-serial": {"text": "a", "pattern": "a"}}]}]
    for fault in ["nak", "stretch"]:
        documents += [base | {"parts": {"store": parts["store"] | {"faults": {fault: 1}}}}]
    verdicts = complaints(pawl, documents)
    assert min(verdicts.count(None), len(verdicts) - verdicts.count(None)) > 200
    disagreements = [
        (document, complaint)
        for document, complaint in zip(documents, verdicts, strict=True)
        if VALIDATOR.is_valid(document) != (complaint is None)
        and not re.search(BEYOND_A_SCHEMA, complaint or "")
    ]
    assert disagreements == [], "\n".join(map(str, disagreements))


def test_both_require_firmware_and_either_steps_or_a_search(pawl):
    pawl.write("searched.header.yaml", "firmware: main.c\nexplore: true")
    documents = [
        source | search | steps
        for source in [{}, {"firmware": "main.c"}, {"extends": "searched.header.yaml"}]
        for search in [{}, *({"explore": it} for it in [True, False, {}])]
        for steps in [{}, {"steps": []}, {"steps": [{"delay": "1ms"}]}]
    ]
    accepted = [it is None for it in complaints(pawl, documents)]
    assert accepted.count(True) == 13
    assert [VALIDATOR.is_valid(it) for it in documents] == accepted
