/* The steps that judge tasks. */
#include "step_reader.h"

static const value_type task_type = {
    .any_of = ANY_OF(&word_type),
    .schema = "{'minimum': 0, 'pattern': '^[A-Za-z0-9_]+(#[1-9][0-9]*)?$'}",
};
static const value_type tasks_type = {"tasks", .items = &task_type};

static bool is_task_name(const char *name)
{
    const size_t length = strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");
    return length && (!name[length] ||
                      (name[length] == '#' && g_ascii_string_to_unsigned(name + length + 1, 10, 1,
                                                                         UINT32_MAX, NULL, NULL)));
}

static void parse_expect_order(step_reader *reader, const fields *given)
{
    node *tasks = fields_get(given, "tasks");
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < document_items(reader->doc, tasks, "task names"); i++) {
        node *task = node_item(tasks, i);
        const char *name = document_text(reader->doc, task, NULL);
        if (!is_task_name(name)) {
            document_fail(reader->doc, task,
                          "`%.60s` is no task's name; write `worker`, or `worker#2` in a pool",
                          name);
        }
        g_string_append_len(names, name, (gssize)strlen(name) + 1);
    }
    step_emit_wait(reader, PAWL_STEP_ORDER, (pawl_step){0}, given, names);
}

static void describe_order(step_mismatch *it)
{
    const pawl_text names = it->text;
    g_autoptr(GString) order = g_string_new(NULL);
    g_autoptr(GString) ran = g_string_new(NULL);
    const char *awaited = "";
    for (size_t offset = 0; offset < names.length; offset += strlen(names.bytes + offset) + 1) {
        const char *name = names.bytes + offset;
        g_string_append_printf(order, "%s%s", offset ? ", " : "", name);
        if (offset < it->seen) {
            g_string_append_printf(ran, "%s, ", name);
        } else if (offset == it->seen) {
            awaited = name;
        }
    }
    it->expected_text = g_strdup_printf("tasks run in the order %s", order->str);
    const char *then = ran->len ? "then " : "";
    it->seen_text =
        it->timed_out
            ? g_strdup_printf("%s%sno run of %s within %s", ran->str, then, awaited, it->duration)
            : g_strdup_printf("%s%s%s in place of %s", ran->str, then, it->seen_task, awaited);
}

const step_descriptor task_steps[] = {
    {
        .name = "expect-order",
        .summary = "The named tasks next run in this order.",
        .takes.keys =
            KEYS({"tasks", &tasks_type, .is_required = true, .stands_alone = true}, TIMEOUT_KEY),
        .parse = parse_expect_order,
        .mismatch = {PAWL_STEP_ORDER, describe_order},
    },
    {0},
};
