/* A line for `pawl drive` is playable or refused, and no part of it goes unread. */
#include "playable.h"

#include "scenario/steps.h"

static scenario *read_line(const char *line)
{
    scenario *test = scenario_new("drive.yaml");
    document doc;
    parts_read(test, &doc,
               document_open_text(&doc,
                                  "{key: {type: button, pin: 2}, lamp: {type: led, pin: 3},"
                                  " chip: {type: i2c-registers, sda: 4, scl: 5, address: 72},"
                                  " dial: {type: analog, pin: 26}, fan: {type: pulses, pin: 14},"
                                  " rom: {type: spi-flash, sck: 18, mosi: 19, miso: 16, cs: 17},"
                                  " peer: {type: serial, tx: 8, rx: 9}}"));
    document_close(&doc);
    parts_finish(test);

    g_autofree char *list = g_strconcat("- ", line, NULL);
    steps_read(test, &doc, document_open_text(&doc, list));
    test->error = g_steal_pointer(&doc.error);
    document_close(&doc);
    return test;
}

static GBytes *first_reply(const scenario *test)
{
    uint8_t reply[PAWL_REPLY_MAX];
    return g_bytes_new(reply, script_encode(test->script, &(script_cursor){0}, reply));
}

/* C strings end at a null byte, which YAML can spell. Only labels and a board's name may
   be lost. */
static void check_null_byte(const char *line, const scenario *test)
{
    const char *quote = strrchr(line, '"');
    g_autofree char *lower = g_ascii_strdown(line, -1);
    if (!quote || strpbrk(line, "#\\") || strstr(lower, "name") || strstr(lower, "part")) {
        return;
    }
    g_autofree char *longer = g_strdup_printf("%.*s\\0x%s", (int)(quote - line), line, quote);
    g_autoptr(scenario) other = read_line(longer);
    g_autoptr(GBytes) reply = first_reply(test);
    g_autoptr(GBytes) other_reply = other->error ? NULL : first_reply(other);
    require(other->error || g_bytes_get_size(reply) > PAWL_TEXT_MAX ||
            !g_bytes_equal(reply, other_reply));
}

void fuzz_one(fuzz_input input)
{
    g_autofree char *line = fuzz_text(input);
    line[strcspn(line, "\n")] = '\0';
    g_autoptr(scenario) test = read_line(line);
    if (test->error) {
        require_plain(test->error);
    } else {
        require(test->script->len > 0);
        require_playable(test->script);
        check_null_byte(line, test);
    }
}
