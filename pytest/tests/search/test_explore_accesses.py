"""The search splits accesses where the chip would, and nowhere else."""

import pytest

from exploring import duel, finds, outcome

PAIR = "typedef struct { int a, b; } pair;"
BLOCK = "typedef struct { int a[10]; } block;"
HUGE = "typedef struct { int a[200]; } huge;"
FIELDS = "struct { unsigned mine : 3, theirs : 5; }"
TAKEN = "pawl_irq_disable(0); PAWL_ASSERT(!fired || {});"

# What is shared, the handler's body, and main's.
RACES = {
    "plain increments": (
        "static int n, fired;",
        "n++; fired = 1;",
        "for (int i = 0; i < 3; i++) n++;" + TAKEN.format("n == 4"),
    ),
    "plain reads": ("static int n;", "n++;", "int first = n; PAWL_ASSERT(first == n);"),
    "plain stores": ("static int n;", "PAWL_ASSERT(n != 1);", "n = 1; n = 2;"),
    "torn read": (
        "static volatile uint64_t t = UINT32_MAX;",
        "t++;",
        "uint64_t seen = t; PAWL_ASSERT(seen == UINT32_MAX || seen == 1ULL << 32);",
    ),
    "torn write": (
        "static volatile long long t;",
        "PAWL_ASSERT(t == 0 || t == -1);",
        "t = -1;",
    ),
    "torn double": (
        "static volatile double d = 0.1;",
        "PAWL_ASSERT(d == 0.1 || d == 3);",
        "d = 3;",
    ),
    "torn on the stack": (
        "static volatile uint64_t *volatile p;",
        "if (p) *p = UINT64_MAX;",
        "volatile uint64_t t = 0; p = &t; uint64_t seen = t; p = 0;\n"
        "PAWL_ASSERT(seen == 0 || seen == UINT64_MAX);",
    ),
    "torn on the heap": (
        "static struct { volatile int64_t t; } *volatile p;",
        "PAWL_ASSERT(!p || p->t == 0 || p->t == -1);",
        "p = calloc(1, sizeof *p);\np->t = -1;",
    ),
    "bit-field": (
        f"static {FIELDS} flags; static int fired;",
        "flags.theirs = 1; fired = 1;",
        "flags.mine = 1;" + TAKEN.format("flags.theirs"),
    ),
    "bit-field of three bytes": (
        "static struct { unsigned mine : 3, theirs : 17; char after; } flags; static int fired;",
        "flags.theirs = 1; fired = 1;",
        "flags.mine = 1;" + TAKEN.format("flags.theirs"),
    ),
    "bit-field in a register": (
        f"static volatile {FIELDS} *const REGISTER = (void *)0x40001000; static int fired;",
        "REGISTER->theirs = 1; fired = 1;",
        "REGISTER->mine = 1;" + TAKEN.format("REGISTER->theirs"),
    ),
    "small struct read": (
        PAIR + "static pair shared;",
        "shared = (pair){1, 1};",
        "pair seen = shared; PAWL_ASSERT(seen.a == seen.b);",
    ),
    "small struct copied": (
        PAIR + "pair from = {1, 1}, to;",
        "PAWL_ASSERT(to.a == to.b);",
        "to = from;",
    ),
    "large struct copied from": (
        BLOCK + "block from, to;",
        "from.a[0] = from.a[9] = 1;",
        "to = from; PAWL_ASSERT(to.a[0] == to.a[9]);",
    ),
    "large struct cleared": (
        BLOCK + "block b = {{[0] = 1, [9] = 1}};",
        "PAWL_ASSERT(b.a[0] == b.a[9]);",
        "b = (block){0};",
    ),
    "struct passed": (
        PAIR + "pair shared; __attribute__((noinline)) int spread(pair p) { return p.a - p.b; }",
        "shared.a = shared.b = 1;",
        "PAWL_ASSERT(spread(shared) == 0);",
    ),
    "large struct passed": (
        BLOCK
        + "block b; __attribute__((noinline)) int spread(block p) { return p.a[0] - p.a[9]; }",
        "b.a[0] = b.a[9] = 1;",
        "PAWL_ASSERT(spread(b) == 0);",
    ),
    "struct returned": (
        PAIR + "pair shared; __attribute__((noinline)) pair twice(int n) { return (pair){n, n}; }",
        "PAWL_ASSERT(shared.a == shared.b);",
        "shared = twice(rand());",
    ),
    "huge struct passed": (
        HUGE + "huge h; __attribute__((noinline)) int spread(huge p) { return p.a[0] - p.a[199]; }",
        "h.a[0] = h.a[199] = 1;",
        "PAWL_ASSERT(spread(h) == 0);",
    ),
    "huge struct returned": (
        HUGE
        + "huge h; __attribute__((noinline)) huge ends(void) { return (huge){{1, [199] = 1}}; }",
        "PAWL_ASSERT(h.a[0] == h.a[199]);",
        "h = ends();",
    ),
    "time stamp": (
        "static pawl_instant stamp;",
        "PAWL_ASSERT(stamp.us % UINT32_MAX == 0);",
        "pawl_work(pawl_us(3ULL * UINT32_MAX)); stamp = pawl_now();",
    ),
    "memcpy": (
        "static uint32_t from[4], to[4];",
        "from[0] = from[3] = 1;",
        "memcpy(to, from, sizeof to); PAWL_ASSERT(to[0] == to[3]);",
    ),
    "builtin memcpy": (
        "static uint32_t from[3] = {1, 1, 1}, to[3];",
        "PAWL_ASSERT(to[0] == to[2]);",
        "__builtin_memcpy(to, from, sizeof to);",
    ),
    "memset": ("static char b[7];", "PAWL_ASSERT(b[5] == b[6]);", "memset(b, 1, sizeof b);"),
    "strings": (
        'static char s[8] = "old";',
        'PAWL_ASSERT(!strcmp(s, "old") || !strcmp(s, "new"));',
        'snprintf(s, sizeof s, "%s", "new");',
    ),
    "atomic load and store": (
        "static atomic_int n; static int fired;",
        "n++; fired = 1;",
        "atomic_store(&n, atomic_load(&n) + 1);" + TAKEN.format("n == 2"),
    ),
    "errno": ("#include <errno.h>", "errno = 2;", "errno = 1; PAWL_ASSERT(errno == 1);"),
}

SOUND = {
    "long": ("static volatile long n;", "PAWL_ASSERT(n == 0 || n == -1);", "n = -1;"),
    "size_t in an array of structs": (
        "static volatile struct { char c; size_t n; } s[3];",
        "s[2].n = SIZE_MAX;",
        "size_t seen = s[2].n; PAWL_ASSERT(seen == 0 || seen == SIZE_MAX);",
    ),
    "pointer": ("static FILE *volatile p;", "PAWL_ASSERT(!p || p == stdout);", "p = stdout;"),
    "long on the heap": (
        "static struct { volatile long n; } *volatile p;",
        "PAWL_ASSERT(!p || p->n == 0 || p->n == -1);",
        "p = calloc(1, sizeof *p);\np->n = -1;",
    ),
    "masked 64 bits": (
        "static volatile int64_t t;",
        "PAWL_ASSERT(t == 0 || t == -1);",
        "uint32_t s = pawl_critical_enter(); t = -1; pawl_critical_exit(s);",
    ),
    "a torn read leaves no trace": (
        "static volatile uint64_t t; static int fired;",
        "t = UINT64_MAX; fired = 1;",
        "(void)t;" + TAKEN.format("t == UINT64_MAX"),
    ),
    "a torn copy leaves its source alone": (
        BLOCK + "block from, to; static int fired;",
        "from.a[0] = from.a[9] = 1; fired = 1;",
        "to = from;" + TAKEN.format("(from.a[0] && from.a[9])"),
    ),
    "neighbouring bytes": (
        "static struct { char mine, theirs; } s; static int fired;",
        "s.theirs = 1; fired = 1;",
        "s.mine = 1;" + TAKEN.format("s.theirs"),
    ),
    "bit-fields in two words": (
        "static struct { unsigned mine : 3, : 29, theirs : 3; } s; static int fired;",
        "s.theirs = 1; fired = 1;",
        "s.mine = 1;" + TAKEN.format("s.theirs"),
    ),
    "atomic updates": (
        "static _Atomic uint32_t n = 7; static int fired;",
        "n++; fired = 1;",
        "n++; uint32_t old = n; while (!atomic_compare_exchange_weak(&n, &old, old + 1)) {}"
        + TAKEN.format("n == 10"),
    ),
    "arguments outlast an interruption": (
        "typedef struct { double x, y; } point; point p = {1, 2}; volatile int n = 3; "
        "double sink;\n"
        "__attribute__((noinline)) double sum(double a, int b, point c) "
        "{ return a + b + c.x + c.y; }",
        "p.x = 1; p.y = 2; n = 3; sink = sum(sink, 9, p);",
        "PAWL_ASSERT(sum(0.5, n, p) == 6.5);",
    ),
    "uninitialised padding": (
        "struct message { int id; char rest[200]; } box; volatile int n;",
        "struct message m; m.id = n; memcpy(&box, &m, sizeof m);",
        "n++; n++;",
    ),
    "a heap that is used again": (
        "static volatile int n;",
        "n++;",
        "char *a = malloc(9), *b = calloc(3, 5); free(a); b = realloc(b, 99); n++;\n"
        'a = strdup("abc"); b[98] = a[2]; free(b); b = aligned_alloc(64, 64); free(b); free(a);',
    ),
    "thread-locals": ("_Thread_local volatile int n;", "PAWL_ASSERT(n <= 2);", "n++; n++;"),
    "fresh state": (
        "static int runs; static char text[4]; static volatile int n;\n"
        "#define REGISTER (*(volatile int *)0x50000000)",
        "n++;",
        "int *p = malloc(4); n++; n++; PAWL_ASSERT(!runs++ && !*text && !REGISTER++ && *p != 7);\n"
        '*p = 7; sscanf("abc", "%s", text); PAWL_ASSERT(rand() == 1481765933);',
    ),
}


FREED = {
    "a freed block is read": (
        "static int *volatile p;",
        "PAWL_ASSERT(!p || p[2] == 0);",
        "p = calloc(4, sizeof *p); free(p); p = 0;",
    ),
    "a block is freed under its reader": (
        "static int *volatile p;",
        "free(p); p = 0;",
        "pawl_irq_disable(0); p = calloc(4, sizeof *p); pawl_irq_enable(0);\n"
        "volatile int *own = p; if (own) own[2] = 1;",
    ),
}


@pytest.mark.parametrize("name", RACES)
def test_the_race_is_found(pawl, name):
    assert outcome(pawl, duel(pawl, *RACES[name])) == "assert"


@pytest.mark.parametrize("name", FREED)
def test_freed_memory_is_out_of_bounds(pawl, name):
    assert "heap memory that is free" in finds(pawl, duel(pawl, *FREED[name]))["message"]


@pytest.mark.parametrize("name", SOUND)
def test_sound_code_is_exhausted(pawl, name):
    assert outcome(pawl, duel(pawl, *SOUND[name])) == "exhausted"
