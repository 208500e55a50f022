#include "report.h"

#include "base/text.h"
#include "report/display.h"

#include <inttypes.h>

static const char *const outcome_names[] = {"exhausted", "sampled", "stopped", "found", "error"};

const char *report_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

char *report_summary(const exploration *search)
{
    const char *verb =
        search->outcome == SEARCH_FOUND ? "searched" : outcome_names[search->outcome];
    return g_strdup_printf("%s%s %" PRIu64 " schedule%s on %s", verb,
                           search->outcome == SEARCH_STOPPED ? " after" : "", search->schedules,
                           report_plural(search->schedules), search->target);
}

static void append_word(GString *command, const char *word)
{
    const bool is_plain =
        g_regex_match_simple("^[\\w./=,:+@-]+$", word, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0);
    g_autofree char *quoted = is_plain ? g_strdup(word) : g_shell_quote(word);
    g_string_append_printf(command, " %s", quoted);
}

static void append_path(GString *command, const char *prefix, const char *path)
{
    g_autofree char *shown = text_path(path);
    g_autofree char *word = g_strconcat(prefix, shown[0] == '-' ? "./" : "", shown, NULL);
    append_word(command, word);
}

static char *replay_command(const finding *found, const scenario *test, const options *common)
{
    GString *command = g_string_new(NULL);
    const char *variable =
        g_str_has_prefix(strchr(found->token, '.'), ".plain-sim") ? "CC" : "ARM_CC";
    const char *compiler = g_getenv(variable);
    if (compiler && *compiler) {
        append_word(command, compiler);
        g_string_erase(command, 0, 1);
        g_string_append_c(g_string_prepend(g_string_prepend_c(command, '='), variable), ' ');
    }
    g_string_append(command, "pawl replay");
    if (test->firmware_line) {
        append_path(command, "", test->path);
    }
    for (unsigned i = 0; !test->firmware_line && i < test->firmware.files->len; i++) {
        append_path(command, "", test->firmware.files->pdata[i]);
    }
    for (unsigned i = 0; i < common->compiler_flags->len; i++) {
        const char *flag = common->compiler_flags->pdata[i];
        if (g_str_has_prefix(flag, "-I")) {
            append_path(command, "-I", flag + 2);
        } else {
            append_word(command, flag);
        }
    }
    g_string_append_printf(command, " --token %s", found->token);
    return g_string_free(command, false);
}

static void append_story(GString *text, const finding *found)
{
    if (!found->interruptions) {
        g_string_append_printf(text, "\nIt needs no interruption%c\n",
                               found->story->len ? ':' : '.');
    } else {
        g_string_append_printf(
            text, "\nWith %u interruption%s%s:\n", found->interruptions,
            report_plural(found->interruptions),
            found->is_fewest && found->interruptions > 1 ? ", the fewest that fail" : "");
    }
    for (unsigned i = 0; i < found->story->len; i++) {
        const char *sentence = found->story->pdata[i];
        g_autofree char *printable = text_printable(sentence, strlen(sentence), false);
        g_string_append_printf(text, "  %s\n", printable);
    }
}

char *report_finding(const finding *found, const scenario *test, const options *common)
{
    /* The story goes between the failure's first paragraph and its post-mortem. */
    const char *rest = strstr(found->report, "\n\n");
    rest = rest ? rest + 1 : strchr(found->report, '\0');
    GString *text = g_string_new_len(found->report, rest - found->report);
    append_story(text, found);
    g_string_append(text, rest);
    if (found->is_unoptimised) {
        g_string_append(text,
                        "\nThis is in the unoptimised build. The optimiser happens to hide it "
                        "today, and another compiler or flag may not.\n");
    }
    if (found->is_renewed) {
        g_string_append(text, "\nThe token was of an older format, so the firmware was searched "
                              "again. The new token is in this command.\n");
    }
    if (common) {
        g_autofree char *command = replay_command(found, test, common);
        g_string_append_printf(text, "\nReplay it with\n  %s\n", command);
    }
    return g_string_free(text, false);
}

char *report_details(const exploration *search, const options *common)
{
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; i < search->findings->len; i++) {
        g_autofree char *one = report_finding(search->findings->pdata[i], search->test, common);
        g_string_append_printf(text, "%s%s", i ? "\n" : "", one);
    }
    if (search->bounds->len) {
        g_string_append_printf(text, "%sBounds\n", text->len ? "\n" : "");
    }
    for (unsigned i = 0; i < search->bounds->len; i++) {
        g_string_append_printf(text, "  %s\n", (const char *)search->bounds->pdata[i]);
    }
    return g_string_free(text, false);
}

void report_search(const exploration *search, const options *common)
{
    g_autofree char *name = text_printable(search->test->name, strlen(search->test->name), false);
    if (search->outcome == SEARCH_ERROR) {
        printf("%s %s\n", display_label(RESULT_ERROR), name);
        return;
    }
    g_autofree char *overview = report_summary(search);
    g_autofree char *details = report_details(search, common);
    const char *label =
        search->outcome == SEARCH_STOPPED
            ? "STOP "
            : display_label(search->outcome == SEARCH_FOUND ? RESULT_FAILED : RESULT_PASSED);
    printf("%s %s (%s in %.3f s)\n", label, name, overview, (double)search->elapsed_us / 1e6);
    if (*details) {
        printf("\n%s\n", details);
    }
}

search_outcome report_worst(const GPtrArray *searches)
{
    search_outcome worst = SEARCH_EXHAUSTED;
    for (unsigned i = 0; i < searches->len; i++) {
        worst = MAX(worst, ((const exploration *)searches->pdata[i])->outcome);
    }
    return worst;
}

/* ---- JSON ---- */

static json_t *texts_of(const GPtrArray *texts)
{
    json_t *array = json_array();
    for (unsigned i = 0; i < texts->len; i++) {
        json_array_append_new(array, report_json_text(texts->pdata[i], -1));
    }
    return array;
}

static json_t *json_of_finding(const finding *found, const scenario *test, const options *common)
{
    json_t *accesses = json_array();
    for (const finding_access *each = found->accesses; each < found->accesses + found->access_count;
         each++) {
        json_array_append_new(accesses,
                              json_pack("{s:s, s:o, s:i}", "op", each->is_write ? "W" : "R", "file",
                                        report_json_text(each->file, -1), "line", each->line));
    }
    g_autofree char *command = replay_command(found, test, common);
    g_autofree char *whole = report_finding(found, test, common);
    return json_pack("{s:s, s:o?, s:i, s:s, s:o, s:o, s:o, s:i, s:o, s:o, s:o}", "kind",
                     found->kind, "file", report_json_text(found->file, -1), "line", found->line,
                     "token", found->token, "accesses", accesses, "test",
                     report_json_text(test->path, -1), "message",
                     report_json_text(found->message, -1), "interruptions", found->interruptions,
                     "story", texts_of(found->story), "replay", report_json_text(command, -1),
                     "report", report_json_text(whole, -1));
}

static json_t *json_of_test(const exploration *search)
{
    return json_pack("{s:s, s:o, s:o, s:s, s:I, s:f, s:o, s:o*}", "target", search->target, "name",
                     report_json_text(search->test->name, -1), "file",
                     report_json_text(search->test->path, -1), "result",
                     outcome_names[search->outcome], "schedules", (json_int_t)search->schedules,
                     "seconds", (double)search->elapsed_us / 1e6, "bounds",
                     texts_of(search->bounds), "message", report_json_text(search->error, -1));
}

void report_searches_json(const GPtrArray *searches, const options *common)
{
    json_t *findings = json_array();
    json_t *tests = json_array();
    g_autoptr(GPtrArray) bounds = g_ptr_array_new();
    uint64_t schedules = 0;
    uint64_t elapsed_us = 0;
    const char *error = NULL;
    for (unsigned i = 0; i < searches->len; i++) {
        const exploration *search = searches->pdata[i];
        for (unsigned j = 0; j < search->findings->len; j++) {
            json_array_append_new(
                findings, json_of_finding(search->findings->pdata[j], search->test, common));
        }
        json_array_append_new(tests, json_of_test(search));
        g_ptr_array_extend(bounds, search->bounds, NULL, NULL);
        schedules += search->schedules;
        elapsed_us += search->elapsed_us;
        error = error ? error : search->error;
    }
    report_json_write(json_pack("{s:s, s:s, s:I, s:f, s:o, s:o, s:o, s:o*}", "target",
                                ((const exploration *)searches->pdata[0])->target, "result",
                                outcome_names[report_worst(searches)], "schedules",
                                (json_int_t)schedules, "seconds", (double)elapsed_us / 1e6,
                                "findings", findings, "bounds", texts_of(bounds), "tests", tests,
                                "message", report_json_text(error, -1)),
                      stdout);
}

void report_replay_json(const finding *found, const scenario *test, const options *common)
{
    report_json_write(json_pack("{s:s, s:i, s:[o]}", "result", outcome_names[SEARCH_FOUND],
                                "schedules", 1, "findings", json_of_finding(found, test, common)),
                      stdout);
}
