"""`pawl flash --release`: what link-time optimisation must shed, and what it must leave working."""

import re
import subprocess

import pytest

from devices import TESTS, alone, released
from support import BUTTON_LED, ROOT, line_of

THREADS = ROOT / "qemu/tests/threads"


def refusal(pawl, test):
    run = pawl("flash", "--release", test, "--output", "refused.uf2")
    assert run.returncode == 2
    assert not (pawl.folder / "refused.uf2").exists()
    return run.stderr


def measure(pawl, source, *options):
    """The size of the UF2, and the names of the image's symbols."""
    cache = pawl.folder / "".join(["cache", *options])
    run = pawl("flash", source, *options, "--output", "measured.uf2", XDG_CACHE_HOME=str(cache))
    assert run.returncode == 0, run.stderr
    (image,) = cache.glob("pawl/*/firmware")
    names = subprocess.check_output(["arm-none-eabi-nm", "--just-symbols", image], text=True)
    return (pawl.folder / "measured.uf2").stat().st_size, set(names.split())


@pytest.mark.parametrize("cable", ["linux", "uart"])
def test_the_reference_firmware_blinks_and_prints(pawl, cable):
    run = alone(pawl, BUTTON_LED, "--release", ms=2000, cable=cable, pins=["16=0@100", "16=z@120"])
    assert (run.returncode, run.stdout) == (0, b"count 1\n")
    edges = re.findall(r"(\d+)\.\d+ ms\] GPIO25=(\d)", run.stderr)[1:]
    assert edges == [(str(100 * n), str(n % 2)) for n in range(1, 7)]


def test_it_is_smaller_and_holds_nothing_of_unused_features(pawl):
    source = pawl.source(
        f'#include <errno.h>\nint *own(void) {{ return &errno; }}\n#include "{BUTTON_LED}"'
    )
    checked_size, checked = measure(pawl, source)
    size, names = measure(pawl, source, "--release")
    assert size < 0.8 * checked_size
    assert "pawl_trace" not in checked
    assert "pawl_vectors" in names
    assert not [it for it in names if re.search("pawl_(thread|trace|feature|the_scheduler)", it)]


@pytest.mark.parametrize("compiler", ["arm-none-eabi-gcc", "arm-none-eabi-gcc -mfloat-abi=softfp"])
def test_threads_keep_their_registers(pawl, compiler):
    pawl.environment = pawl.environment | {"ARM_CC": compiler}
    assert released(pawl, THREADS / "registers.c") == "intact\n"


def test_threads_have_their_own_errno_and_lock_the_heap(pawl):
    source = pawl.source("""
        #include <errno.h>
        #include <stdlib.h>
        static PAWL_THREAD(1024) thread;
        static void *volatile block;
        static void overflow(void *digits)
        {
            block = malloc(8);
            (void)strtol(digits, NULL, 10);
            printf("%d", block && errno == ERANGE);
        }
        int main(void)
        {
            errno = EDOM;
            pawl_thread_start(&thread, overflow, "99999999999999999999", 1);
            pawl_run();
            printf("%d", errno == EDOM);
        }
    """)
    assert released(pawl, source) == "11"
    measure(pawl, source, "--release")
    (image,) = pawl.folder.glob("cache*/pawl/*/firmware")
    places = subprocess.check_output(["arm-none-eabi-nm", "--line-numbers", image], text=True)
    assert re.search(r"__retarget_lock_acquire_recursive\t.*thread_libc\.c", places)


def test_what_a_handler_does_during_work_is_seen_after_it(pawl):
    source = pawl.source("""
        static int calls;
        static void count(void) { calls++; }
        int main(void)
        {
            pawl_irq_attach(0, count, 1);
            pawl_irq_enable(0);
            pawl_gpio_route(pawl_gpio_input(16, PAWL_PULL_UP), PAWL_FALLING, 0);
            const int before = calls;
            pawl_work(pawl_ms(30));
            printf("%d", calls - before);
        }
    """)
    assert released(pawl, source, pins=["16=0@20"]) == "1"


def test_a_channel_without_slots_draws_no_warning(pawl):
    source = pawl.source("""
        static PAWL_CHANNEL(int, 0) numbers;
        int main(void) { printf("%d", pawl_channel_try_send(&numbers, 1)); }
    """)
    assert released(pawl, source) == "0"


def test_a_clock_on_the_second_timer(pawl):
    assert released(pawl, TESTS / "cycles.c", ms=122000, cable="uart") == "agreed\n"


def test_dma(pawl):
    typed = bytes(range(1, 101)) + b"part"
    printed = released(pawl, TESTS / "dma.c", cable="uart", typed=typed)
    assert printed.endswith(f"FIFO.\n{typed.decode()}|cancelled\n")


def test_usb_loses_nothing(pawl):
    typed = "".join(f"{n:3}," for n in range(640))
    assert released(pawl, TESTS / "echo.c", "-DLATE_MS=50", ms=400, typed=typed.encode()) == typed


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("PAWL_ASSERT(zero)", r"assertion failed\n  at \S*main.c:{line}: zero"),
        ("assert(zero)", r"assertion failed\n  at \S*main.c:{line}: zero"),
        ("abort()", "abort was called"),
        ("exit(3)", "main returned 3"),
        ("zero = 5 / zero", "division by zero"),
        ("__builtin_trap()", r"a trap or an illegal instruction\n  at address 0x1000\w+"),
        ('__asm__("svc 0")', r".*\n  at address 0x1000\w+"),
    ],
)
def test_a_failure_stops_the_firmware_and_is_told(pawl, statement, words):
    source = pawl.source(f"""
        #include <assert.h>
        #include <stdlib.h>
        /* Names that Pawl's assembly uses for statics of its own. */
        static volatile long long zero, fault_stack, report_fault, pawl_fail_body;
        int main(void)
        {{
            fault_stack = report_fault = pawl_fail_body;
            {statement};
            puts("went on");
        }}
    """)
    expected = words.format(line=pawl.line_of(source, statement))
    assert re.fullmatch(f"\npawl: {expected}\n", released(pawl, source))


def test_a_failure_in_a_thread_is_told(pawl):
    source = THREADS / "faults.c"
    assert f"faults.c:{line_of(source, '/* ASSERTION */')}: zero\n" in released(
        pawl, source, "-DFAULT=ASSERTION"
    )
    assert "pawl: stack overflow\n" in released(pawl, source, "-DFAULT=RECURSION")


def test_a_local_may_not_live_across_an_await_but_a_static_may(pawl):
    task = """
        #define KEPT static int
        PAWL_TASK(task, {{}})
        {{
            {} count;
            count = (int)pawl_now().us;
            PAWL_AWAIT(pawl_sleep(pawl_ms(1)));
            printf("%d", count >= 0);
        }}
        PAWL_END
        int main(void) {{ pawl_spawn(task, 1); pawl_run(); }}
    """
    assert "the local `count` lives across" in refusal(pawl, pawl.source(task.format("int")))
    assert released(pawl, pawl.source(task.format("volatile KEPT"))) == "1"


def test_only_c_files_are_taken(pawl):
    assert "a scenario needs the harness" in refusal(pawl, BUTTON_LED.with_suffix(".yaml"))
    assert "an image is already built" in refusal(pawl, pawl.program)
    source = pawl.source("#include <pawl/test.h>\nint main(void) { return pawl_test_choose(2); }")
    assert "<pawl/test.h> needs the harness" in refusal(pawl, source)
