"""What a finding tells, and in which order triples come."""

import re

import pytest

from exploring import duel, explore, finds, program


def story(pawl, firmware, *options):
    """Without the places."""
    lines = finds(pawl, firmware, *options)["story"]
    return [re.sub(r" at firmware.c:\d+", "", line.strip()) for line in lines]


def test_repeats_are_folded_and_carry_their_times(pawl):
    main = """for (int i = 0; i < 50; i++) {
            PAWL_BLOCK(pawl_sleep(pawl_ms(3))); n++; pawl_irq_pend(1);
        }
        PAWL_ASSERT(!flag);"""
    shared = "static volatile int n, flag, copy; static void echo(void) { copy = n; }"
    firmware = duel(pawl, shared, "flag = 1;", "arm(1, echo, 1, 0);" + main)
    lines = story(pawl, firmware)
    assert len(lines) < 20
    assert any(re.fullmatch(r"\.\.\. the same 4\d more times", line) for line in lines)
    assert "At 150 ms:" in lines
    assert "`echo` read `n` = 50" in lines


def test_the_lines_of_the_race_are_kept_among_many_others(pawl):
    names = [f"v{i}" for i in range(60)]
    shared = f"static volatile int count, ticks, {', '.join(names)};"
    writes = [f"{name} = 1;" for name in names]
    handler = f"{''.join(writes[:30])} count++; ticks++; {''.join(writes[30:])}"
    main = f"count++; pawl_irq_disable(0); (void)({' + '.join(names)});"
    main += "PAWL_ASSERT(count == ticks + 1);"
    lines = story(pawl, duel(pawl, shared, handler, main))
    race = ["`main` read `count` = 0", "`handler` wrote `count` = 1", "`main` wrote `count` = 1"]
    assert [line for line in lines if line in race] == race
    assert "..." in lines


@pytest.mark.parametrize(
    ("shared", "handler", "main", "words"),
    [
        (
            "static struct { char a, b, c, d; } __attribute__((aligned(4))) s, t;",
            "s.b = 1;",
            "t = s; pawl_irq_disable(0); PAWL_ASSERT(t.b == s.b);",
            "`s`",
        ),
        (
            "static struct { int first; struct { char a, b, c, d, e; }; } s;",
            "s.b = 1;",
            'uint32_t w; __asm__ volatile("ldr %0, %1" : "=r"(w) : "m"(s.a));'
            "pawl_irq_disable(0); PAWL_ASSERT((w >> 8 & 1) == s.b);",
            "`s.a` to `s.d`",
        ),
        (
            "static volatile struct { unsigned rx : 1, tx : 1; int other; } state;",
            "state.rx = 1; state.other = 1;",
            "state.tx = 1; pawl_irq_disable(0); PAWL_ASSERT(state.rx == state.other);",
            "the bits of `state` that hold `rx`, `tx`",
        ),
    ],
)
def test_fields_are_named(pawl, shared, handler, main, words):
    text = "\n".join(story(pawl, duel(pawl, shared, handler, main)))
    assert words in text
    assert "byte" not in text


def test_a_field_of_a_task_goes_by_the_task_and_nothing_of_pawls_shows(pawl):
    shared = """static volatile int *lent; static PAWL_CHANNEL(int, 1) mail;
        PAWL_TASK(reader, { int value, letter; })
        {
            lent = &self->value;
            PAWL_AWAIT(pawl_channel_receive(&mail, &self->letter));
            PAWL_ASSERT(!self->value);
        }
        PAWL_END"""
    handler = "if (lent) *lent = 7; (void)!pawl_channel_try_send(&mail, 1);"
    text = "\n".join(story(pawl, duel(pawl, shared, handler, "pawl_spawn(reader, 1); pawl_run();")))
    assert "`handler` wrote `reader.value` = 7" in text
    assert not re.search("pawl_|slots|mail|core/", text)


SLOW = """static pawl_semaphore never; static pawl_handle handle;
    PAWL_ASYNC(inner, {}) { PAWL_AWAIT(pawl_semaphore_acquire(&never, 1)); /* INNER */ } PAWL_END
    PAWL_TASK(server, {}) { PAWL_AWAIT(pawl_semaphore_acquire(&never, 1)); /* SERVER */ } PAWL_END
    PAWL_TASK(client, { PAWL_BRANCHES(2) limit; inner_frame frame; })
    {
        %s /* OUTER */
        PAWL_ASSERT(false);
    }
    PAWL_END
    int main(void) { pawl_spawn(client, 1); pawl_run(); }"""
WITHIN = "PAWL_AWAIT(pawl_within(&self->limit, pawl_ms(7), %s));"


@pytest.mark.parametrize(
    ("wait", "sentences"),
    [
        (
            WITHIN % "pawl_semaphore_acquire(&never, 1)",
            ["At 7 ms:", "the wait of `client` at OUTER times out"],
        ),
        (
            WITHIN % "pawl_call(inner, &self->frame)",
            [
                "At 7 ms:",
                "the wait of `client` at INNER is cancelled, as its select is over",
                "the wait of `client` at OUTER times out",
            ],
        ),
        (
            "pawl_spawn_into(&handle, server, 2); PAWL_AWAIT(pawl_yield()); pawl_abort(&handle);"
            "PAWL_AWAIT(pawl_join(&handle));",
            ["At 0 ms:", "`server` is aborted, and its wait at SERVER is cancelled"],
        ),
    ],
)
def test_a_wait_that_is_cut_short_is_told(pawl, wait, sentences):
    firmware = program(pawl, SLOW % wait)

    def place(mark):
        return f"firmware.c:{pawl.line_of(firmware, mark[0])}"

    expected = [re.sub("INNER|OUTER|SERVER", place, it) for it in sentences]
    assert finds(pawl, firmware)["story"] == expected


def test_harmless_triples_come_last_and_are_folded(pawl):
    source = """
        static volatile int done, count, setting;
        static void set_up(void) { setting = 5; }
        static void handler(void) { done = 1; count++; setting = 6; }
        int main(void)
        {
            set_up();
            done = 0;
            arm(0, handler, 1, 1);
            const int seen = setting;
            count = count + seen; /* RACE */
            while (!done) {}
        }"""
    firmware = program(pawl, source)
    options = (firmware, "--atomicity")
    first, *others = explore(pawl, *options)["findings"]
    assert (first["line"], first.get("harmless")) == (pawl.line_of(firmware, "RACE"), None)
    assert {it["harmless"] for it in others} == {"a polled flag", "an initialising write"}
    text = pawl("explore", *options).stdout
    assert text.count("Replay it with") == 1
    assert "2 triples on `done`, as of a polled flag" in text
    assert "1 triple on `setting`, as of an initialising write" in text


def test_a_story_names_what_the_source_names(pawl):
    source = """
        static PAWL_THREAD(1024) thread;
        static struct { uint32_t cash, credit; } books;
        static __typeof__(books) *volatile current;
        static void on_coin(void)
        {
            __asm__ volatile("strd %1, %2, [%0]" : : "r"(&books), "r"(10), "r"(20) : "memory");
            current = &books;
        }
        static void audit(void *unused)
        {
            volatile uintptr_t copy = (uintptr_t)unused;
            copy = *(volatile uint32_t *)&books.cash;
            PAWL_ASSERT(!current || copy || !*(volatile uint32_t *)&books.credit);
        }
        int main(void)
        {
            pawl_irq_attach(0, on_coin, 1);
            pawl_irq_enable(0);
            pawl_test_irq(0, 1);
            pawl_thread_start(&thread, audit, NULL, 1);
            pawl_run();
        }"""
    story = "\n".join(finds(pawl, program(pawl, source))["story"])
    assert "wrote `books.cash` = 10 and `books.credit` = 20 at" in story
    assert "wrote `current` = &books at" in story
    assert "a local" not in story
