"""Bodies of tasks that must not compile, and their innocent neighbours."""

PRELUDE = """
    typedef struct { int x, y; } point;
    typedef struct { int x, y; } size;
    volatile int port;
    void *volatile escaped;
    PAWL_CHANNEL(uint8_t, 1) bytes;
    PAWL_CHANNEL(uint32_t, 1) words;
    PAWL_CHANNEL(point, 1) points;
    PAWL_CHANNEL(int *, 1) pointers;
    PAWL_SIGNAL(uint16_t) level;
    struct { unsigned flag : 1; } bits;
    uint8_t byte;
    uint16_t half;
    uint32_t word;
    uint64_t wide;
"""
YIELD = "\nPAWL_AWAIT(pawl_yield());\n"

LOCALS = {
    "scalar": f"int local = port; {YIELD} port = local;",
    "constant": f"const int local = 5; {YIELD} port = local;",
    "assigned later": f"int local; local = port; {YIELD} port = local;",
    "array": f"int local[4] = {{port}}; {YIELD} port = local[port & 3];",
    "struct": f"point local = {{port, port}}; {YIELD} port = local.y;",
    "address taken": f"int local = 1; escaped = &local; {YIELD} port = *(int *)escaped;",
    "fixed address": f"uint32_t *local = &word; {YIELD} *local = 1;",
    "loop variable": f"for (int local = 0; local < 3; local++) {{ {YIELD} }}",
    "outer scope": f"int local = port; if (port) {{ while (port) {{ {YIELD} }} }} port = local;",
    "destination": "uint32_t local;\nPAWL_AWAIT(pawl_channel_receive(&words, &local));",
}

ALLOWED = {
    "static": f"static int kept; kept = 5; {YIELD} PAWL_ASSERT(kept == 5);",
    "static struct": f"static point kept; kept.y = port; {YIELD} port = kept.y;",
    "static constant": f"static const int kept = 5; {YIELD} port = kept;",
    "early return": f"if (!port) {{ return; }} {YIELD} abort();",
    "in braces": f"{{ int local = port; port = local; }} {YIELD}",
    "after the last await": f"{YIELD} int local = port; port = local;",
    "late in a loop": f"while (self->turn++ < 2) {{ {YIELD} int local = port; port = local; }}",
    "loop without an await": f"for (int i = 0; i < 3; i++) {{ port = i; }} {YIELD}",
    "narrower values": "pawl_signal_set(&level, byte); pawl_signal_set(&level, bits.flag);",
    "arithmetic on bytes": "PAWL_AWAIT(pawl_channel_send(&bytes, byte + 1));",
    "null pointers": """PAWL_AWAIT(pawl_channel_send(&pointers, NULL));
        PAWL_AWAIT(pawl_channel_receive(&pointers, NULL));""",
}

WRONG = {
    "wider integer": "PAWL_AWAIT(pawl_channel_send(&words, wide));",
    "16 bits into 8": "PAWL_AWAIT(pawl_channel_send(&bytes, half));",
    "floating value": "pawl_signal_set(&level, 1.5);",
    "pointer for integer": "pawl_signal_set(&level, &half);",
    "other pointer": "port = pawl_channel_try_send(&pointers, &byte);",
    "other struct": "port = pawl_channel_try_send(&points, ((size){1, 2}));",
    "other source": "PAWL_AWAIT(pawl_channel_send_from(&words, &half));",
    "other destination": "PAWL_AWAIT(pawl_channel_receive(&words, &half));",
    "void destination": "pawl_channel_try_receive(&words, escaped);",
    "signal's destination": "PAWL_AWAIT(pawl_signal_wait(&level, &word));",
    "instant for duration": "PAWL_AWAIT(pawl_sleep(pawl_now()));",
    "number for duration": "PAWL_AWAIT(pawl_sleep(100));",
    "wait without await": "pawl_sleep(pawl_ms(1));",
    "await of no wait": "PAWL_AWAIT(pawl_channel_try_receive(&words, &word));",
    "writing an input": "pawl_gpio_write(pawl_gpio_input(1, PAWL_PULL_UP), 1);",
}
