#include "step_reader.h"

#include "base/quantity.h"

#define PLAYED_MAX UINT64_C(10000000000)

enum { ENTRIES_MAX = 2000000, DEFAULT_TIMEOUT_US = 10 * G_TIME_SPAN_SECOND };

static const double longest_max_us = 1e4 * QUANTITY_YEAR_US;

const value_type times_type = {"times", .least = 1, .most = PLAYED_MAX};

static void append(step_reader *reader, script_entry entry)
{
    if (reader->test->script->len >= ENTRIES_MAX) {
        document_fail(reader->doc, reader->at,
                      "the steps come to more than the limit of 2 million actions; use `repeat`");
    }
    entry.line = node_line(reader->at);
    entry.name = reader->name;
    g_array_append_val(reader->test->script, entry);
}

void step_emit_text(step_reader *reader, pawl_message_kind kind, pawl_step step, pawl_text text)
{
    const uint64_t most_us = kind < PAWL_STEP_PWM ? step.most_us : 0; /* There it is no time. */
    reader->played += reader->rounds;
    reader->longest_us += reader->rounds * (double)MAX(step.duration_us, most_us);
    if (reader->played > (double)PLAYED_MAX) {
        document_fail(reader->doc, reader->at,
                      "the repeats come to more than the limit of 10 billion actions");
    } else if (reader->longest_us > longest_max_us) {
        document_fail(reader->doc, reader->at,
                      "the scenario could last longer than the limit of 10,000 years");
    }
    if (text.length) {
        text.bytes =
            g_string_chunk_insert_len(reader->test->texts, text.bytes, (gssize)text.length);
    }
    append(reader, (script_entry){.type = SCRIPT_STEP, .kind = kind, .step = step, .text = text});
}

void step_emit(step_reader *reader, pawl_message_kind kind, pawl_step step)
{
    step_emit_text(reader, kind, step, (pawl_text){0});
}

void step_emit_wait(step_reader *reader, pawl_message_kind kind, pawl_step step,
                    const fields *given, const GString *text)
{
    if (text->len > PAWL_TEXT_MAX) {
        document_fail(reader->doc, given->value,
                      "longer than the limit of %d bytes; split the step", PAWL_TEXT_MAX);
    }
    step.duration_us = step_timeout(given);
    step_emit_text(reader, kind, step, (pawl_text){text->str, text->len});
}

void step_begin_repeat(step_reader *reader, uint64_t times)
{
    append(reader, (script_entry){.type = SCRIPT_REPEAT, .times = times});
    reader->rounds *= (double)times;
    reader->depth++;
}

void step_end_repeat(step_reader *reader, uint64_t times)
{
    append(reader, (script_entry){.type = SCRIPT_REPEAT_END});
    reader->rounds /= (double)times;
    reader->depth--;
}

uint64_t step_timeout(const fields *given)
{
    node *timeout = fields_get(given, "timeout");
    return timeout ? document_duration(given->doc, timeout) : DEFAULT_TIMEOUT_US;
}
