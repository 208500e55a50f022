"""Writes random programs that use parts, for firmware/workbench.h, each with its scenario.

What a timeout cuts short depends on the target. There a program asserts what holds wherever the
cut falls, and then puts the chip in a known state.
"""

import random

BEATS = 6

I2C_PINS = [(4, 5), (2, 3)]
SELECTS = [17, 20, 21, 22]
PWM_PINS = [6, 10, 12, 14]  # Each with the next, which shares its rate.
KINDS = ["task", "task", "urgent", "thread"]

READ_CHIP = "pawl_i2c_write_read(&MY.chip, MY.head, 1, MY.{room}, {size})"
WRITE_CHIP = "pawl_i2c_write_two(&MY.chip, MY.head, 1, MY.out, {size})"
READ_FLASH = "pawl_spi_write_read(&MY.flash, MY.head, 4, MY.{room}, {size})"
POISON = "memset(MY.in, POISON, ROOM);"


def wait(awaitable):
    return f"WAIT({awaitable});"


def noted(awaitable, size=0):
    """A transfer that fails may have filled any part of its buffer."""
    return f"{wait(awaitable)} NOTE(IS_OK ? digest(MY.in, {size}) << 4 : MY.outcome);"


def within(microseconds, awaitable):
    return wait(f"pawl_within(&MY.race, pawl_us({microseconds}), {awaitable})")


class Actor:
    """Each method gives the lines of a chore, and adds steps for before or after its beat."""

    def __init__(self, writer, number):
        self.writer, self.number = writer, number
        self.pick, self.between = writer.random.choice, writer.random.randint
        self.bus, self.kind = self.between(0, 1), self.pick(KINDS)

    def size(self):
        """Often at the edge of a batch or a burst."""
        return self.pick(
            [self.between(1, 100), self.pick([1, 15, 16, 31, 32, 64, 256]) + self.pick([0, 1])]
        )

    def moment(self):
        return self.between(0, self.pick([30, 300, 3000, 30000]))

    def invent(self, size):
        return f"invent(MY.out, {size}, {self.between(0, 255)});"

    def point(self):
        return f"MY.head[0] = {self.between(0, 255)};"

    def address(self, code=0x03):
        return f"command(&MY, {code}, {self.between(0, 600)});"

    def read_chip(self):
        size = self.size()
        return [self.point(), noted(READ_CHIP.format(room="in", size=size), size)]

    def write_chip(self):
        size = self.size()
        again = noted(f"pawl_i2c_read(&MY.chip, MY.in, {size})", size)
        return [self.point(), self.invent(size), noted(WRITE_CHIP.format(size=size)), again]

    def call_nobody(self):
        return [noted(f"pawl_i2c_{self.pick(['read', 'write'])}(&MY.nobody, MY.in, {self.size()})")]

    def read_flash(self):
        size = self.size()
        read = READ_FLASH.format(room="in", size=size)
        exchange = f"pawl_spi_exchange(&MY.flash, MY.out, MY.in, {size})"
        return [
            self.address(),
            "memcpy(MY.out, MY.head, 4);",
            noted(self.pick([read, exchange]), size),
        ]

    def change_flash(self):
        size = self.size()
        program = f"pawl_spi_write_two(&MY.flash, MY.head, 4, MY.out, {size})"
        code, change = self.pick(
            [(0x02, program)] * 3 + [(0x20, "pawl_spi_write(&MY.flash, MY.head, 4)")]
        )
        return [
            wait('pawl_spi_write(&MY.flash, "\\x06", 1)'),
            self.address(code) + self.invent(size) + noted(change),
            "do {" + wait("pawl_sleep(pawl_ms(3))"),
            wait('pawl_spi_write_read(&MY.flash, "\\x05", 1, &MY.status, 1)'),
            "} while (MY.status & 1);",
            *self.read_flash(),
        ]

    def a_read(self):
        return self.pick([(self.point(), READ_CHIP), (self.address(), READ_FLASH)])

    def proves_the_bus_sound(self, read):
        """Behind a cancelled read, which must touch its buffer no more."""
        again = wait(read.format(room="before", size=8))
        return [POISON, again, "NOTE(digest(MY.before, 8)); PAWL_ASSERT(is_poisoned(MY.in, ROOM));"]

    def cut_a_read(self):
        (aim, read), size = self.a_read(), self.size()
        return [
            aim + wait(read.format(room="before", size=size)),
            within(self.moment(), read.format(room="in", size=size)),
            f"PAWL_ASSERT(pawl_timed_out(&MY.race) || !memcmp(MY.in, MY.before, {size}));",
            *self.proves_the_bus_sound(read),
        ]

    def abort_a_read(self):
        aim, read = self.a_read()
        fields = f".own = &MY, .is_on_spi = {int(read == READ_FLASH)}"
        return [
            f"{aim} pawl_spawn_into(&MY.helper, reader, {self.between(0, 3)}, {fields});",
            wait(f"pawl_sleep(pawl_us({self.moment()}))"),
            "pawl_abort(&MY.helper);" + wait("pawl_join(&MY.helper)"),
            *self.proves_the_bus_sound(read),
        ]

    def cut_a_write(self):
        size = 2 * self.between(1, 15)
        write = WRITE_CHIP.format(size=size)
        return [
            self.point() + self.invent(size) + wait(READ_CHIP.format(room="before", size=size)),
            within(self.moment(), write),
            "MY.status = IS_OK;" + wait(READ_CHIP.format(room="in", size=size)),
            f"PAWL_ASSERT(!memcmp(MY.in, MY.out, {size}) ||",
            f"            (!MY.status && !memcmp(MY.in, MY.before, {size})));",
            noted(write),
        ]

    def use_all_at_once(self):
        sample = "pawl_adc_read(knobs[0], &MY.sample)"
        reads = READ_CHIP.format(room="in", size=20), READ_FLASH.format(room="before", size=50)
        return [
            self.address() + wait(f"pawl_all(&MY.race, {sample}, {', '.join(reads)})"),
            "NOTE(digest(MY.in, 20) ^ digest(MY.before, 50) ^ MY.sample);",
        ]

    def sample(self):
        knob = self.between(0, 1)
        level = f"{self.between(0, 3300)}mV"
        self.writer.before(f"set-control: {{part-id: knob{knob}, control: level, value: {level}}}")
        read = f"pawl_adc_read(knobs[{knob}], &MY.sample)"
        return [within(self.between(0, 9), read), wait(read), "NOTE(MY.sample);"]

    def store(self):
        size, sector = self.size(), 4096 * self.number
        at = sector + self.between(0, 600)
        return [
            noted(f"pawl_storage_erase(storage, {sector})") * (self.between(0, 2) == 0),
            self.invent(size) + noted(f"pawl_storage_write(storage, {at}, MY.out, {size})"),
            f"pawl_storage_read(storage, {sector}, MY.in, ROOM); NOTE(digest(MY.in, ROOM));",
        ]

    def modulate(self):
        """The rate of either pin is that of both."""
        rate, duties = (
            self.between(10, self.pick([100, 100000])),
            [self.between(0, 100) for _ in "ab"],
        )
        for pin, duty in enumerate(duties, PWM_PINS[self.number]):
            self.writer.after(f"expect-pwm: {{pin: {pin}, duty: {duty}%, rate: {rate}Hz}}")
        lines = [f"pawl_pwm_set(MY.outputs[{i}], {duty}, 100);" for i, duty in enumerate(duties)]
        lines += [f"pawl_pwm_set_rate(MY.outputs[{self.between(0, 1)}], {rate});"]
        return self.writer.random.sample(lines, len(lines))

    def converse(self):
        heard, said = (
            "".join(self.writer.random.choices("ab\n", [9, 9, 1], k=self.size())) for _ in "ab"
        )
        heard, said = heard.replace("\n", "\\n"), said.replace("\n", "\\n")
        self.writer.before(f'write-serial: {{part-id: peer, text: "{heard}"}}')
        self.writer.after(f'wait-serial: {{part-id: peer, text: "{said}"}}')
        size = self.size() + 1
        read = self.pick(["read(peer, MY.in", "read_line(peer, (char *)MY.in"])
        return [
            POISON + within(20000, f"pawl_uart_{read}, {size})"),
            "NOTE(digest(MY.in, ROOM) * 2 + pawl_timed_out(&MY.race));",
            "NOTE(pawl_uart_losses(peer) > 0);",
            wait(f'pawl_uart_write(peer, "{said}", sizeof "{said}" - 1)'),
        ]

    def outwait_a_stretch(self):
        return [*self.read_chip(), wait("pawl_sleep(pawl_ms(1000))")]

    def meet_a_fault(self):
        """It comes first in a beat, as a cancelled transfer may or may not meet one."""
        faults = [
            ("chip", "nak", self.read_chip),
            ("chip", "nak, byte: 1", self.read_chip),
            ("chip", "nak, byte: 2", self.write_chip),
            ("chip", f"stretch, for: {self.between(1, 9000)}us", self.write_chip),
            ("flash", "nak", self.read_flash),
        ]
        if [it.bus for it in self.writer.actors].count(self.bus) == 1:
            faults += [("chip", "stretch, for: 1s", self.outwait_a_stretch)]
        part, fault, chore = self.pick(faults)
        self.writer.before(f"inject-fault: {{part-id: {part}{self.number}, fault: {fault}}}")
        return chore()

    def chores(self, is_stuck):
        plain = [self.read_chip, self.call_nobody]
        if is_stuck:
            return self.pick(plain)() + self.pick([*plain, self.read_flash])()
        any_number = [self.write_chip, self.read_flash, self.change_flash, self.use_all_at_once]
        any_number += [
            self.cut_a_read,
            self.abort_a_read,
            self.cut_a_write,
            self.sample,
            self.store,
        ]
        chosen = self.writer.random.choices(plain + any_number, k=self.between(1, 3))
        once = [self.modulate, self.converse] if self.number == 0 else [self.modulate]
        chosen += [it for it in once if self.between(0, 2)]
        self.writer.random.shuffle(chosen)
        chosen = [self.meet_a_fault] * (self.between(0, 3) == 0) + chosen
        return [line for chore in chosen for line in chore()]

    def definition(self, body):
        if self.kind != "thread":
            head = f"PAWL_TASK(actor{self.number}, {{ tools own; }})"
            return [head, "{", *(it.replace("WAIT", "AWAIT") for it in body), "}", "PAWL_END"]
        return [
            f"static struct {{ tools own; }} frame{self.number};",
            f"static void actor{self.number}(void *unused) {{",
            f"__auto_type self = &frame{self.number};",
            *(line.replace("WAIT", "BLOCK") for line in body),
            "}",
        ]

    def opening(self):
        hz, mode = self.pick([100000, 1000000, 8000000, 20000000]), self.pick([0, 3])
        pin = PWM_PINS[self.number]
        return [
            f"MY.actor = {self.number};",
            f"MY.chip = pawl_i2c_device_at(i2c[{self.bus}], {0x40 + self.number});",
            f"MY.nobody = pawl_i2c_device_at(i2c[{self.bus}], 0x11);",
            f"MY.flash = pawl_spi_device_on(spi, {SELECTS[self.number]}, {hz}, {mode});",
            *(f"MY.outputs[{i}] = pawl_pwm_output({pin + i}, 1000);" for i in range(2)),
        ]

    def start(self):
        name, priority = f"actor{self.number}", self.between(1, 3)
        if self.kind == "thread":
            stack = f"static PAWL_THREAD(16384) stack{self.number};"
            return f"{stack} pawl_thread_start(&stack{self.number}, {name}, NULL, {priority});"
        on = "_on(urgent, " if self.kind == "urgent" else "("
        return f"pawl_spawn{on}{name}, {priority});"

    def parts(self):
        sda, scl = I2C_PINS[self.bus]
        values = self.writer.random.choices(range(256), k=256)
        return [
            f"chip{self.number}: {{type: i2c-registers, sda: {sda}, scl: {scl}, "
            f"address: {0x40 + self.number}, width: {self.pick([8, 16])}, registers: {values}}}",
            f"flash{self.number}: {{type: spi-flash, sck: 18, mosi: 19, miso: 16, "
            f"cs: {SELECTS[self.number]}, memory: {values}}}",
        ]


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.actors = [Actor(self, number) for number in range(self.random.randint(2, 4))]
        self.baud = self.random.choice([9600, 115200, 1000000])
        self.beat = 0
        # The steps in the middle of each beat: they judge that beat, and then prepare the next.
        self.checks = [[] for _ in range(BEATS + 1)]
        self.stimuli = [[] for _ in range(BEATS + 1)]

    def before(self, step):
        self.stimuli[self.beat - 1].append(step)

    def after(self, step):
        self.checks[self.beat].append(step)

    def program(self):
        bodies = [actor.opening() for actor in self.actors]
        while self.beat < BEATS:
            self.beat += 1
            culprit = self.random.choice(self.actors) if self.random.random() < 0.15 else None
            if culprit:
                self.before(
                    f"inject-fault: {{part-id: chip{culprit.number}, fault: stuck, for: 3s}}"
                )
            for actor, body in zip(self.actors, bodies, strict=True):
                body += [wait(f"pawl_sleep_until(half_beat({2 * self.beat}))")]
                body += actor.chores(is_stuck=culprit and culprit.bus == actor.bus)
        lines = ['#include "workbench.h"']
        for actor, body in zip(self.actors, bodies, strict=True):
            lines += actor.definition(body)
        lines += ["int main(void) {", f"open_bench(); peer = pawl_uart_open(8, 9, {self.baud});"]
        for bus, (sda, scl) in enumerate(I2C_PINS):
            hz = self.random.choice([100000, 400000, 1000000])
            lines += [f"i2c[{bus}] = pawl_i2c_controller({sda}, {scl}, {hz});"]
        return "\n".join([*lines, *(it.start() for it in self.actors), f"play({BEATS}); }}", ""])

    def scenario(self, firmware):
        parts = [f"peer: {{type: serial, tx: 8, rx: 9, baud: {self.baud}}}"]
        parts += [f"knob{i}: {{type: analog, pin: {26 + i}}}" for i in range(2)]
        parts += [part for actor in self.actors for part in actor.parts()]
        steps = []
        for beat in range(BEATS + 1):
            steps += [f'wait-serial: {{text: "beat {beat}\\n", timeout: 5s}}']
            steps += self.checks[beat] + self.stimuli[beat]
        steps += ["wait-serial: done"]
        lines = [f"firmware: {firmware}", "parts:", *(f"  {it}" for it in parts)]
        return "\n".join([*lines, "steps:", *(f"  - {it}" for it in steps), ""])


def program_with_parts(seed, name):
    """The program of that file name, and its scenario."""
    writer = Writer(seed)
    return writer.program(), writer.scenario(name)
