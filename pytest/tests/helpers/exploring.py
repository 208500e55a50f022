"""What the tests of `pawl explore` and `pawl replay` share."""

import json
from textwrap import dedent

STATUSES = {"exhausted": 0, "bounded": 0, "sampled": 0, "found": 1, "error": 2, "stopped": 3}

PASSES = {"exhausted", "bounded"}

LITTLE_EFFORT = "--effort=10"

ENDS_OF_A_SLEEP = "A firing comes only at the start or the end of a sleep, or of declared work."


def preemption_bound(count):
    times = f"{count} preemption{'' if count == 1 else 's'}"
    by_whom = "by an equal thread, an alarm or a stimulus"
    return f"A schedule has at most {times} {by_whom} (--preemptions)."


INCLUDES = """\
#include <pawl/pawl.h>
#include <pawl/test.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static inline void arm(unsigned line, void (*handler)(void), unsigned priority, unsigned times)
{
    pawl_irq_attach(line, handler, priority);
    pawl_irq_enable(line);
    pawl_test_irq(line, times);
}
"""

# Misses an edge that comes between its look at the pin and its wait.
LEVEL = """
    PAWL_TASK(waiter, { pawl_input pin; })
    {
        PAWL_AWAIT(pawl_sleep(pawl_ms(1)));
        if (!pawl_gpio_read(self->pin)) {
            PAWL_AWAIT(pawl_gpio_wait_edge(self->pin, PAWL_RISING));
        }
        puts("high");
    }
    PAWL_END
    int main(void)
    {
        pawl_spawn(waiter, 1, .pin = pawl_gpio_input(3, PAWL_PULL_DOWN));
        pawl_run();
    }"""


def program(pawl, source, name="firmware.c"):
    """Writes firmware that has the usual headers and `arm`. Returns its name."""
    return pawl.write(name, INCLUDES + dedent(source))


def duel(pawl, shared, handler, main, times=1):
    """Writes firmware in which one handler may interrupt main."""
    return program(
        pawl,
        f"{shared}\nstatic void handler(void)\n{{\n{handler}\n}}\n"
        f"int main(void)\n{{\narm(0, handler, 1, {times});\n{main}\nreturn 0;\n}}\n",
    )


def explore(pawl, *arguments, command="explore", **variables):
    """The JSON, which must agree with the exit status."""
    run = pawl(command, "--json", *arguments, **variables)
    assert run.stdout, run.stderr
    report = json.loads(run.stdout)
    assert run.returncode == STATUSES[report["result"]], run.stderr
    return report


def summary(report):
    reports = [finding["report"] for finding in report["findings"]]
    return "\n".join([report["result"], report.get("message", ""), *report["bounds"], *reports])


def exhausts(pawl, *arguments, **variables):
    report = explore(pawl, *arguments, **variables)
    assert report["result"] == "exhausted", summary(report)
    assert report["findings"] == []
    return report


def is_bounded(pawl, *arguments):
    """With little effort, unless that is given."""
    report = explore(pawl, LITTLE_EFFORT, *arguments)
    assert report["result"] == "bounded", summary(report)
    return report


def finds(pawl, *arguments, **variables):
    """The one finding."""
    report = explore(pawl, *arguments, **variables)
    assert report["result"] == "found", summary(report)
    (finding,) = report["findings"]
    return finding


def replays(pawl, test, finding, *flags):
    """Whether its token tells the same story."""
    again = finds(pawl, test, "--token", finding["token"], *flags, command="replay")
    return again["story"] == finding["story"]


def outcome(pawl, *arguments, **variables):
    """The kind of the finding, or else the result."""
    report = explore(pawl, *arguments, **variables)
    assert report["result"] != "error", report["message"]
    if report["findings"]:
        return report["findings"][0]["kind"]
    return report["result"]


LOST_UPDATE = """
    static volatile unsigned count, ticks;

    static void tick(void)
    {
        count++;
        ticks++;
    }

    int main(void)
    {
        pawl_irq_attach(0, tick, 1);
        pawl_irq_enable(0);
        pawl_test_irq(0, 1);
        count++;
        pawl_irq_disable(0);
        PAWL_ASSERT(count == ticks + 1);
    }
"""

TIGHT = "explore: {interruptions: 0}\nlimits: {stack: 8}"
