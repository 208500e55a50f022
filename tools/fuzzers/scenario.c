/* A scenario file is playable, or is refused at one of its lines. */
#include "playable.h"

/* YAML has line breaks beyond ASCII too, and an error may lie just behind the last line. */
static size_t most_lines(fuzz_input input)
{
    size_t lines = 2;
    for (size_t i = 0; i < input.size; i++) {
        lines += input.bytes[i] == '\n' || input.bytes[i] == '\r' || input.bytes[i] > 0x7F;
    }
    return lines;
}

void fuzz_one(fuzz_input input)
{
    const char *path = fuzz_file(input.bytes, input.size);
    g_autoptr(scenario) test = scenario_read(path);
    if (test->error) {
        require_plain(test->error);
        require(g_str_has_prefix(test->error->message, path));
        char *cause;
        const size_t line = strtoul(test->error->message + strlen(path) + 1, &cause, 10);
        require(line >= 1 && line <= most_lines(input) && g_str_has_prefix(cause, ": "));
        return;
    }
    require(test->firmware.files->len > 0 && (test->script->len > 0 || test->asks_to_explore));
    require(*test->name && g_utf8_validate(test->name, -1, NULL));
    require_playable(test->script);
    for (unsigned i = 0; i < test->parts->len; i++) {
        const part *each = scenario_part_at(test, i);
        require(*each->name && scenario_part_numbered(test, each->number) == each);
    }
    uint8_t reply[PAWL_REPLY_MAX];
    part_cursor cursor = {0};
    for (size_t size; (size = parts_encode(test, &cursor, reply));) {
        for (size_t position = 0; position < size;) {
            const ptrdiff_t taken =
                pawl_message_decode(&(pawl_message){0}, reply + position, size - position);
            require(taken > 0);
            position += (size_t)taken;
        }
    }
    require(cursor.part == test->parts->len);
}
