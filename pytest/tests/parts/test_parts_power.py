"""Power cuts that a scenario allows, the tears that they leave, and how a failure tells of them."""

import re

import pytest

from exploring import finds, outcome, program

SAVES = """
    int main(void)
    {
        static const uint8_t record[12] = {0xA5, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, LAST};
        uint8_t seen[12], sum = 0, parity = 0;
        pawl_storage *flash = pawl_storage_open();
        pawl_gpio_input(10, PAWL_PULL_UP);
        pawl_storage_read(flash, 256, seen, sizeof seen);
        for (unsigned i = 0; i < 11; i++) {
            sum += seen[i];
            parity ^= seen[i];
        }
        PAWL_ASSERT(!(IS_VALID) || !memcmp(seen, record, sizeof seen));
        if (seen[0] == 0xFF && seen[11] == 0xFF) {
            PAWL_BLOCK(pawl_storage_write(flash, 256, record, sizeof record)); /* WRITE */
        }
    }
"""
LACKS = "it is done but for one bit of byte"


def saving(pawl, check, last):
    head = (
        f"power-cuts: 1\nexplore: {{as-shipped: true}}\ndefines: ['IS_VALID={check}', LAST={last}]"
    )
    return pawl.write("test.yaml", f"firmware: {program(pawl, SAVES)}\n{head}")


@pytest.mark.parametrize(
    ("check", "last", "tear"),
    [
        ("seen[0] == 0xA5 && seen[11] == 0x5A", 0x5A, f"{LACKS} 5"),
        ("seen[0] != 0xFF && seen[10] == 10 && seen[11] == sum", 0xDC, f"{LACKS} 0, and the same"),
        (
            "seen[0] != 0xFF && seen[10] == 10 && seen[11] == parity",
            0xAE,
            f"{LACKS} 0, and the same",
        ),
        ("seen[11] == 0 && seen[7] == 0xFF", 0, "it is done only from byte 8 on"),
    ],
)
def test_a_weak_check_meets_the_tear_that_gets_past_it(pawl, check, last, tear):
    story = finds(pawl, saving(pawl, check, last))["story"]
    assert story[-1].startswith(f"the write of 12 bytes at 0x100 in storage is torn: {tear}")


def test_a_count_of_the_zeros_gets_past_every_tear(pawl):
    zeros = "+".join(f"8-__builtin_popcount(seen[{it}])" for it in range(11))
    assert outcome(pawl, saving(pawl, f"seen[11] == {zeros}", 67)) == "exhausted"


def test_a_report_tells_the_cut_the_tear_and_the_restart(pawl):
    report = finds(pawl, saving(pawl, "seen[0] == 0xA5", 0))["report"]
    place = f"firmware.c:{pawl.line_of('firmware.c', 'WRITE')}"
    assert re.findall("^> (.*)", report, re.M) == [f"the power fails while `main` is at {place}"]
    assert "a local" not in report
    assert re.findall(r" ms  \w+ +(.*)", report) == [
        "pin 10 goes high",
        "the write of 12 bytes at 0x100 in storage begins",
        "the power fails, and all pins are let go",
        "the write of 12 bytes at 0x100 in storage is torn: it stops halfway through byte 1",
        "the firmware starts again",
        "pin 10 goes high",
    ]


def test_an_erase_may_leave_a_sector_that_only_seems_blank(pawl):
    source = """
        PAWL_TEST_PERSISTENT static bool has_begun;
        int main(void)
        {
            static const uint32_t zeros[4];
            uint32_t seen[4];
            pawl_storage *flash = pawl_storage_open();
            if (!has_begun) {
                has_begun = true;
                PAWL_BLOCK(pawl_storage_write(flash, 0, zeros, sizeof zeros));
                pawl_test_power_cut(1);
                PAWL_BLOCK(pawl_storage_erase(flash, 0));
            }
            pawl_storage_read(flash, 0, seen, sizeof seen);
            PAWL_ASSERT(seen[0] != UINT32_MAX || seen[3] == UINT32_MAX);
        }
    """
    story = finds(pawl, program(pawl, source))["story"]
    assert f"the erase of 4096 bytes at 0x0 in storage is torn: {LACKS} 15" in story


COUNTS = """
    int main(void)
    {
        pawl_storage *flash = pawl_storage_open();
        uint8_t count;
        pawl_storage_read(flash, 0, &count, 1);
        printf("count %d\\n", count);
        for (;;) {
            const uint8_t next = (uint8_t)getchar();
            if (ERASES) {
                PAWL_BLOCK(pawl_storage_erase(flash, 0));
            }
            PAWL_BLOCK(pawl_storage_write(flash, 0, &next, 1));
        }
    }
"""


@pytest.mark.parametrize(("erases", "expected"), [(0, "passed"), (1, "failed")])
def test_steps_confine_the_cuts_so_that_later_ones_can_judge(pawl, erases, expected):
    steps = ["write-serial: [3]", "delay: 50ms", "power-cuts: 1", "write-serial: [2]"]
    steps += ["delay: 50ms", "power-cuts: 0"]
    steps += ["reset: pin", "wait-serial: {pattern: 'count {2..3}', timeout: 1ms}"]
    head = "targets: m33\nexplore: {on-time: true, as-shipped: true, effort: 0}"
    name = pawl.scenario(program(pawl, COUNTS), steps, head=head)
    assert pawl.report(name, f"-DERASES={erases}")["result"] == expected
