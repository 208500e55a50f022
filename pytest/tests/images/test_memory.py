"""An image's heap, its stacks, and where its RAM ends."""

import pytest

from exploring import duel, exhausts, finds, outcome
from imaging import image, in_main, link, stripped

# The image's own _sbrk has no limit, as newlib's has none.
HEAP = """
    #include <malloc.h>
    #include <stdlib.h>
    #include <string.h>
    extern char bss_end[];
    void *_sbrk(int size)
    {
        static char *end = bss_end;
        return (unsigned)size > 1 << 20 ? (void *)-1 : (end += size) - size;
    }
    void *sbrk(int size) { return _sbrk(size); }
    static char *volatile p, *volatile q;
    #ifdef FREERTOS
    /* A stand-in, which keeps a header in each block and never gives one out again. */
    size_t xFreeBytesRemaining = 4096;
    __attribute__((noipa)) void *pvPortMalloc(size_t size)
    {
        static size_t pool[1024];
        size_t *block = pool + (xFreeBytesRemaining -= (size + 15) & ~7U) / 4;
        *block = size;
        return block + 2;
    }
    __attribute__((noipa)) void vPortFree(void *block) { ((size_t *)block)[-2] = 0; }
    #define malloc pvPortMalloc
    #define free vPortFree
    #endif
    """

HEAP_BUGS = {
    "p = malloc(8); free(p); return p[0] & 0;": "uses heap memory that is free",
    "p = malloc(8); q = malloc(8); free(p); free(p);": "frees memory that is already free",
    'p = malloc(strlen("hello")); strcpy(p, "hello");': "writes beyond the end of a block",
    "p = malloc(32); free(p + 8);": "frees an address in the middle of a block",
    "p = malloc(8); p[8] = 0;": "writes beyond the end of a block",
}

SOUND_USE = """
    for (unsigned size = 1; size < 40; size += 3) {
        p = calloc(size, 1);
        memset(p, 'a', size - 1);
        q = strdup(p);
        p = realloc(p, 2 * size);
        strcat(p, q);
    #ifndef __PICOLIBC__ /* It would set errno, for which this start-up code has no place. */
        assert(!realloc(q, 1 << 24));
    #endif
        assert(strlen(q) == size - 1);
        free(q);
        q = memalign(32, size);
        memset(q, 0, malloc_usable_size(q));
        free(p);
        assert(mallinfo().arena);
        free(q);
    }"""


@pytest.mark.parametrize("library", ["picolibc", "nano", "newlib", "freertos"])
def test_the_heap_is_watched_under_each_allocator(pawl, library):
    is_c = library != "freertos"
    codes = [*HEAP_BUGS, SOUND_USE if is_c else "free(malloc(3));"]
    cases = "".join(f"case {n}: {code} break;\n" for n, code in enumerate(codes))
    body = f"switch (read_byte()) {{ {cases} }}".replace("return p[0] & 0;", "q = p + *p;")
    flags = ["-w", "-fno-builtin"] + ([] if is_c else ["-DFREERTOS"])
    app = in_main(pawl, body, *flags, before=HEAP, libc=library if is_c else "picolibc")
    scenarios = [
        pawl.scenario(app, [f"write-serial: [{n}]", "delay: 1ms"], f"{n}.yaml")
        for n in range(len(codes))
    ]
    *bugs, sound = pawl.report(*scenarios)["tests"]
    assert sound["result"] == "passed", sound["failure"]["report"]
    for test, words in zip(bugs, HEAP_BUGS.values(), strict=True):
        assert words in test["failure"]["message"]


@pytest.mark.parametrize(
    ("access", "result"), [("p = q + q[-1]", "passed"), ("q[-1] = 0", "failed")]
)
def test_the_header_between_two_blocks_may_only_be_read(pawl, access, result):
    body = f"free(malloc(200)); p = malloc(16); q = malloc(16); assert(q - p == 24); {access};"
    app = in_main(pawl, body, "-fno-builtin", before=HEAP, libc="newlib")
    assert pawl.report(app)["result"] == result


@pytest.mark.parametrize("use", ["free(p)", "q = p + p[4]"])
def test_a_small_block_stays_free_when_its_neighbour_is_handed_out(pawl, use):
    body = "q = malloc(16); p = malloc(8); char *next = malloc(64); q = malloc(16); free(p);"
    body += f"q = realloc(next, 40); {use};"
    app = in_main(pawl, body, "-w", "-fno-builtin", before=HEAP, libc="nano")
    assert "free" in pawl.fails(app)["message"]


def test_an_allocator_that_never_frees_is_watched(pawl):
    before = HEAP.replace("xFreeBytesRemaining", "xNextFreeByte")
    app = in_main(pawl, "p = malloc(8); p[8] = 0;", "-DFREERTOS", before=before)
    assert "beyond the end of a block" in pawl.fails(app)["message"]


def test_a_block_that_is_freed_under_its_reader_is_found(pawl):
    source = f"""{HEAP}
        void UART_IRQHandler(void) {{ if (p) {{ REGISTER(0x40000000) = *p; }} }}
        int main(void)
        {{
            p = malloc(8);
            enable_line(37, 0);
            char *block = p;
            p = FIXED ? NULL : block;
            free(block);
            p = malloc(8);
        }}"""
    finding = finds(pawl, image(pawl, source, "-DFIXED=0", libc="nano"), "--irq=37")
    assert "heap memory that is free" in finding["message"]
    exhausts(pawl, image(pawl, source, "-DFIXED=1", libc="nano"), "--irq=37")


def test_an_allocator_that_is_inlined_is_left_alone(pawl):
    before = HEAP.replace("__attribute__((noipa)) void vPortFree", "void vPortFree")
    body = "void (*volatile keep)(void *) = free; p = malloc(8); q = malloc(8); free(p); keep(q);"
    report = exhausts(pawl, in_main(pawl, body, "-DFREERTOS", before=before))
    assert "misuse of the heap is not seen" in "".join(report["bounds"])


def test_the_heap_and_the_main_stack_must_not_meet(pawl):
    source = f"""{HEAP}
        void UART_IRQHandler(void) {{ volatile char room[400]; room[0] = 1; }}
        int main(void)
        {{
            p = malloc((char *)__builtin_frame_address(0) - bss_end - ROOM);
            FREES ? free(p) : (void)0;
            enable_line(37, 0);
            mask();
        }}"""

    def app(room, frees=0):
        return image(pawl, source, f"-DROOM={room}", f"-DFREES={frees}", libc="nano")

    assert "heap has grown into the main stack" in pawl.fails(app(-8000))["message"]
    assert "stack overflow" in finds(pawl, app(300), "--irq=37")["message"]
    exhausts(pawl, app(300, frees=1), "--irq=37")


def test_ram_ends_at_the_top_of_the_stack(pawl):
    before = "volatile char table[8]; volatile uint16_t index_of_none = -1;"
    app = in_main(pawl, "table[index_of_none] = 1;", before=before)
    assert "give --memory 0x20010000:4K" in pawl.fails(app)["report"]
    pawl.passes(app, "--memory=0x20004000:64K")
    assert pawl.fails(stripped(pawl, app))["kind"] == "crash"
    pawl.passes(link(pawl, "app.c", "-Wl,--defsym=heap_end=0x20020000,--undefined=heap_end"))


@pytest.mark.parametrize(
    "code",
    [
        'static volatile int kept __attribute__((section(".noinit"))); return kept != 0;',
        "p = malloc(4); return *p != 0;",
    ],
    ids=["section", "heap"],
)
def test_ram_that_nothing_has_set_is_not_zero(pawl, code):
    large_ram = "-Wl,--defsym=stack_top=0x20030000"
    app = in_main(pawl, code, large_ram, "-w", before=HEAP, libc="nano")
    assert "status 1" in pawl.fails(app)["message"]


def test_start_up_code_that_copies_variables_must_clear_the_rest(pawl):
    code = "static volatile int set = 1, zero; return set != 1 || zero != 0;"
    pawl.passes(in_main(pawl, code))
    assert "status 1" in pawl.fails(in_main(pawl, code, "-DFORGETS_BSS"))["message"]
    pawl.passes(in_main(pawl, "static volatile int zero; return zero != 0;", "-DFORGETS_BSS"))


def test_a_late_handler_that_writes_to_a_dead_frame_is_found(pawl):
    shared = """
        static volatile unsigned *volatile result;
        __attribute__((noipa)) static void request(void)
        {
            volatile unsigned answer[40];
            answer[0] = 0;
            result = answer;
            for (int tries = 0; tries < 2 && !answer[0]; tries++) {}
            result = FIXED ? NULL : result;
        }
        __attribute__((naked)) static void keeps_registers(void)
        {
            __asm__("sub sp, #152; push {r6, r7}; pop {r6, r7}; add sp, #152; bx lr");
        }"""
    main = """request();
        register unsigned a __asm__("r6") = 1, b __asm__("r7") = 1;
        __asm__ volatile("bl %c2" : "+r"(a), "+r"(b) : "i"(keeps_registers) : "lr", "memory");
        PAWL_ASSERT(a == 1 && b == 1);
        pawl_irq_disable(0);"""
    test = duel(pawl, shared, "if (result) { *result = 7; }", main)
    assert outcome(pawl, test, "-DFIXED=0", "--as-shipped") == "assert"
    exhausts(pawl, test, "-DFIXED=1", "--as-shipped")


def test_what_is_kept_below_the_stack_pointer_meets_an_interrupt(pawl):
    shared = """
        __attribute__((noipa)) static volatile int *lend(void)
        {
            STORAGE volatile int cell;
            volatile int *volatile address = &cell;
            return address;
        }"""
    main = "volatile int *cell = lend(); *cell = 5; PAWL_ASSERT(*cell == 5); pawl_irq_disable(0);"
    test = duel(pawl, shared, "", main)
    assert outcome(pawl, test, "-DSTORAGE=") == "assert"
    exhausts(pawl, test, "-DSTORAGE=static")


SETTINGS = {
    "declared": ("((volatile uint32_t *)0x08060000)", "", ["--memory=0x08060000:4K"]),
    "section": ("page", 'volatile uint32_t page[2] __attribute__((section(".noinit")));', []),
}


@pytest.mark.parametrize("kind", SETTINGS)
@pytest.mark.parametrize(
    ("saves", "result"),
    [("PAGE[0] = 7; PAGE[1] = 450;", "assert"), ("PAGE[1] = 450; PAGE[0] = 7;", "exhausted")],
)
def test_a_page_of_flash_starts_erased_and_outlives_the_power(pawl, kind, saves, result):
    page, before, words = SETTINGS[kind]
    body = f"""
        if (PAGE[0] == 7) {{ assert(PAGE[1] == 450); print("kept"); }}
        else {{ assert(PAGE[0] == ~0U); {saves} }}
        for (;;) {{ __asm__("wfi"); }}"""
    place = "-Wl,--section-start=.noinit=0x08060000"
    app = in_main(pawl, body, place, before=f"#define PAGE {page}\n{before}")
    steps = ["delay: 1ms", "reset: power", "wait-serial: kept"]
    assert outcome(pawl, pawl.scenario(app, steps, head="power-cuts: 1"), *words) == result
