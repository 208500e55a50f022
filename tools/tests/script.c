#include "scenario/script.h"
#include "unit.h"

/* A random script, and its model: the same steps with every repeat written out. */
static GArray *script;
static GArray *unrolled;

static void add_step(void)
{
    static const char text[PAWL_TEXT_MAX];
    const script_entry entry = {
        .type = SCRIPT_STEP,
        .kind = PAWL_STEP_WAIT_SERIAL,
        .step.duration_us = script->len,
        .text = {text, unit_below(2) ? sizeof text : unit_below(sizeof text)},
    };
    g_array_append_val(script, entry);
    g_array_append_val(unrolled, entry);
}

static void add_steps(unsigned depth)
{
    for (unsigned count = 1 + unit_below(4); count; count--) {
        if (depth == 0 || unit_below(2)) {
            add_step();
            continue;
        }
        const script_entry repeat = {.type = SCRIPT_REPEAT, .times = 1 + unit_below(3)};
        const script_entry repeat_end = {.type = SCRIPT_REPEAT_END};
        const unsigned first = unrolled->len;
        g_array_append_val(script, repeat);
        add_steps(depth - 1);
        g_array_append_val(script, repeat_end);

        const uint64_t copies = (repeat.times - 1) * (unrolled->len - first);
        for (unsigned i = 0; i < copies; i++) {
            const script_entry again = g_array_index(unrolled, script_entry, first + i);
            g_array_append_val(unrolled, again);
        }
    }
}

static void make_script(int seed)
{
    unit_seed(seed);
    script = g_array_new(false, false, sizeof(script_entry));
    unrolled = g_array_new(false, false, sizeof(script_entry));
    add_steps(4);
}

static void assert_is_step(unsigned index, pawl_step step, pawl_text text)
{
    ck_assert_uint_lt(index, unrolled->len);
    const script_entry *expected = &g_array_index(unrolled, script_entry, index);
    ck_assert_uint_eq(step.duration_us, expected->step.duration_us);
    ck_assert_uint_eq(text.length, expected->text.length);
}

START_TEST(a_cursor_unrolls_repeats)
{
    make_script(_i);
    script_cursor cursor = {0};
    unsigned count = 0;
    for (const script_entry *entry; (entry = script_next(script, &cursor));) {
        assert_is_step(count++, entry->step, entry->text);
    }
    ck_assert_uint_eq(count, unrolled->len);
    ck_assert_uint_eq(cursor.depth, 0);
}
END_TEST

START_TEST(replies_hold_whole_steps_and_then_the_end)
{
    make_script(_i);
    script_cursor cursor = {0};
    unsigned count = 0;
    for (pawl_message message = {.kind = PAWL_STEP_DELAY}; message.kind != PAWL_STEP_END;) {
        uint8_t reply[PAWL_REPLY_MAX];
        const size_t size = script_encode(script, &cursor, reply);
        ck_assert(size > 0 && size <= sizeof reply);
        for (size_t position = 0; position < size;) {
            const ptrdiff_t taken =
                pawl_message_decode(&message, reply + position, size - position);
            ck_assert_int_gt(taken, 0);
            position += (size_t)taken;
            if (message.kind != PAWL_STEP_END) {
                assert_is_step(count++, message.step, message.text);
            }
        }
    }
    ck_assert_uint_eq(count, unrolled->len);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    unit_add_property(tests, a_cursor_unrolls_repeats);
    unit_add_property(tests, replies_hold_whole_steps_and_then_the_end);
}
