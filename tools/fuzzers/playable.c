#include "playable.h"

#include "base/quantity.h"

#include <pawl/gpio.h>

#include <errno.h>
#include <stdio.h>

/* Any `.c` file is there and empty, and no other, so that an input opens nothing real. */
FILE *__wrap_fopen64(const char *path, const char *mode) /* NOLINT(bugprone-reserved-identifier) */
{
    static char source[] = "\n";
    errno = ENOENT;
    return g_str_has_suffix(path, ".c") ? fmemopen(source, sizeof source, mode) : NULL;
}

static void require_sound(const script_entry *entry)
{
    const pawl_step *step = &entry->step;
    require(entry->kind > PAWL_STEP_END && entry->kind < PAWL_STEP_KINDS);
    require(entry->kind != PAWL_STEP_LOOK && entry->kind != PAWL_STEP_TELL_CONTROL);
    require(step->pin < PAWL_PIN_COUNT && step->part <= PAWL_PARTS_MAX);
    if (entry->kind > PAWL_STEP_LOOK) {
        require(entry->text.length <= PAWL_TEXT_MAX);
        require(entry->kind < PAWL_STEP_SET_CONTROL ||
                (step->part && step->level < PAWL_CONTROLS_MAX));
        return;
    }
    const bool has_text = entry->kind >= PAWL_STEP_WRITE_SERIAL;
    require(step->level <= (entry->kind == PAWL_STEP_SET_PIN ? PAWL_LEVEL_FLOATING : 1));
    require(step->duration_us <= 100 * QUANTITY_YEAR_US);
    require(step->least_us <= step->most_us && step->most_us <= 200 * QUANTITY_YEAR_US);
    require(entry->kind != PAWL_STEP_DUTY || step->duration_us > 0);
    require(entry->text.length <= PAWL_TEXT_MAX && (entry->text.length > 0) == has_text);
    require(entry->kind != PAWL_STEP_ORDER || !entry->text.bytes[entry->text.length - 1]);
}

/* An empty repeat would keep `pawl` busy with nothing to send. */
static void require_nested(const GArray *script)
{
    unsigned depth = 0;
    for (unsigned i = 0; i < script->len; i++) {
        const script_entry *entry = &g_array_index(script, script_entry, i);
        require(entry->line > 0 && entry->name);
        if (entry->type == SCRIPT_REPEAT) {
            require(entry->times > 0 && ++depth <= SCRIPT_DEPTH_MAX + 1);
        } else if (entry->type == SCRIPT_REPEAT_END) {
            require(depth-- > 0 && entry[-1].type != SCRIPT_REPEAT);
        } else {
            require_sound(entry);
        }
    }
    require(depth == 0);
}

void require_playable(const GArray *script)
{
    require_nested(script);
    uint8_t reply[PAWL_REPLY_MAX];
    script_cursor cursor = {0};
    const size_t size = script_encode(script, &(script_cursor){0}, reply);
    for (size_t position = 0; position < size;) {
        pawl_message sent;
        const ptrdiff_t taken = pawl_message_decode(&sent, reply + position, size - position);
        require(taken > 0);
        position += (size_t)taken;
        const script_entry *next = script_next(script, &cursor);
        const script_entry due = next ? *next : (script_entry){.kind = PAWL_STEP_END};
        require(sent.kind == due.kind && !memcmp(&sent.step, &due.step, sizeof due.step));
        require(fuzz_is_same(sent.text.bytes, sent.text.length, due.text.bytes, due.text.length));
    }
}

void require_plain(const GError *error)
{
    require(*error->message && g_utf8_validate(error->message, -1, NULL));
    for (const char *at = error->message; *at; at++) {
        require(!g_ascii_iscntrl(*at));
    }
}
