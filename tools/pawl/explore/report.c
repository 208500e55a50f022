#include "report.h"

#include "base/cflags.h"
#include "base/text.h"
#include "report/display.h"
#include "target/declarations.h"

#include <inttypes.h>

static const char *const outcome_names[] = {"exhausted", "bounded", "sampled", "stopped",
                                            "found",     "error",   "skipped"};

const char *report_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

char *report_summary(const exploration *search)
{
    const char *verb =
        search->outcome == SEARCH_FOUND ? "searched" : outcome_names[search->outcome];
    return g_strdup_printf(
        "%s%s %" PRIu64 " schedule%s on %s", verb,
        search->outcome == SEARCH_STOPPED || search->outcome == SEARCH_BOUNDED ? " after" : "",
        search->schedules, report_plural(search->schedules), search->target);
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
        } else if (cflags_is_plain(flag)) {
            append_word(command, flag);
        } else {
            g_autofree char *quoted = cflags_quote(flag);
            g_autofree char *option = g_strconcat("--cflags=", quoted, NULL);
            append_word(command, option);
        }
    }
    for (unsigned i = 0; i < common->declarations->len; i++) {
        const char *word = common->declarations->pdata[i];
        const char *model = declarations_value(word, DECLARED_MODEL);
        model ? append_path(command, "--model=", model) : append_word(command, word);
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
        const bool is_marked = i < found->marks->len && g_array_index(found->marks, bool, i);
        g_string_append_printf(text, "%c %s\n", is_marked ? '>' : ' ', printable);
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
    for (unsigned i = 0; i < found->hints->len; i++) {
        g_string_append_printf(text, "\n%s\n", (const char *)found->hints->pdata[i]);
    }
    if (found->is_unoptimised) {
        g_string_append(text, "\nThis is in the unoptimised build. Where the optimiser hides it "
                              "today, another compiler or flag may not.\n");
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

static void append_section(GString *text, const char *title, const GPtrArray *sentences)
{
    if (sentences->len) {
        g_string_append_printf(text, "%s%s\n", text->len ? "\n" : "", title);
    }
    for (unsigned i = 0; i < sentences->len; i++) {
        g_autofree char *printable = text_one_line(sentences->pdata[i]);
        g_string_append_printf(text, "  %s\n", printable);
    }
}

static bool are_folded_together(const finding *one, const finding *other)
{
    return one->harmless == other->harmless && g_str_equal(one->variable, other->variable);
}

/* One line for each variable and kind. */
static GPtrArray *fold_harmless(const GPtrArray *findings)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < findings->len; i++) {
        const finding *first = findings->pdata[i];
        unsigned earlier = 0, count = 0;
        for (unsigned j = 0; first->harmless && j < findings->len; j++) {
            const bool is_alike = are_folded_together(first, findings->pdata[j]);
            earlier += is_alike && j < i;
            count += is_alike;
        }
        if (count && !earlier) {
            g_ptr_array_add(lines,
                            g_strdup_printf("%s:%u: %u triple%s on %s, as of %s", first->file,
                                            first->line, count, report_plural(count),
                                            first->variable, first->harmless));
        }
    }
    return lines;
}

static char *describe_handler(const handler_coverage *handler)
{
    g_autoptr(GString) victims = g_string_new(NULL);
    bool ends_sleeps = false;
    for (unsigned i = 0; i < handler->victims->len; i++) {
        const char *name = handler->victims->pdata[i];
        if (g_str_equal(name, COVERAGE_SLEEP)) {
            ends_sleeps = true;
        } else {
            g_string_append(victims, victims->len ? ", " : "");
            g_string_append_printf(
                victims, g_str_equal(name, COVERAGE_OWN_HANDLER) ? "Pawl's handler%.0s" : "`%s`",
                name);
        }
    }
    if (!victims->len) {
        return g_strdup_printf("`%s` %s", handler->name,
                               ends_sleeps ? "ran only while the firmware slept" : "never ran");
    }
    return g_strdup_printf("`%s` preempted %s%s", handler->name, victims->str,
                           ends_sleeps ? ", and ran while the firmware slept" : "");
}

char *report_details(const exploration *search, const options *common)
{
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; i < search->findings->len; i++) {
        if (!((const finding *)search->findings->pdata[i])->harmless) {
            g_autofree char *one = report_finding(search->findings->pdata[i], search->test, common);
            g_string_append_printf(text, "%s%s", i ? "\n" : "", one);
        }
    }
    g_autoptr(GPtrArray) harmless = fold_harmless(search->findings);
    append_section(text, "Likely harmless (--json has each, with its story)", harmless);

    g_autoptr(GPtrArray) handlers = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < search->handlers->len && search->outcome != SEARCH_FOUND; i++) {
        g_ptr_array_add(handlers,
                        describe_handler(&g_array_index(search->handlers, handler_coverage, i)));
    }
    append_section(text, "Handlers", handlers);
    append_section(text, "Waits that end only in some schedules", search->waits);
    append_section(text, "Bounds", search->bounds);
    return g_string_free(text, false);
}

void report_search(const exploration *search, const options *common)
{
    g_autofree char *name = text_printable(search->test->name, strlen(search->test->name), false);
    if (search->outcome == SEARCH_ERROR) {
        printf("%s %s\n", display_label(RESULT_ERROR), name);
        return;
    }
    if (search->outcome == SEARCH_SKIPPED) {
        result *skip = result_of_skip(search->test);
        printf("%s %s (%s)\n", display_label(skip->status), name, skip->message);
        result_free(skip);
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

void report_totals(const GPtrArray *searches)
{
    unsigned counts[SEARCH_SKIPPED + 1] = {0};
    for (unsigned i = 0; i < searches->len; i++) {
        counts[((const exploration *)searches->pdata[i])->outcome]++;
    }
    static const char *const others[] = {[SEARCH_STOPPED] = "stopped",
                                         [SEARCH_ERROR] = "could not run",
                                         [SEARCH_SKIPPED] = "skipped"};
    unsigned passed = 0;
    for (search_outcome each = 0; each < SEARCH_STOPPED; each++) {
        passed += counts[each];
    }
    printf("%u passed, %u failed", passed, counts[SEARCH_FOUND]);
    for (search_outcome each = SEARCH_STOPPED; each <= SEARCH_SKIPPED; each++) {
        if (others[each] && counts[each]) {
            printf(", %u %s", counts[each], others[each]);
        }
    }
    putchar('\n');
}

search_outcome report_worst(const GPtrArray *searches)
{
    search_outcome worst = SEARCH_SKIPPED;
    for (unsigned i = 0; i < searches->len; i++) {
        const search_outcome outcome = ((const exploration *)searches->pdata[i])->outcome;
        if (outcome != SEARCH_SKIPPED) {
            worst = worst == SEARCH_SKIPPED ? outcome : MAX(worst, outcome);
        }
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
    return json_pack("{s:s, s:o?, s:i, s:s, s:o, s:o, s:o, s:i, s:o, s:o, s:o, s:s*}", "kind",
                     found->kind, "file", report_json_text(found->file, -1), "line", found->line,
                     "token", found->token, "accesses", accesses, "test",
                     report_json_text(test->path, -1), "message",
                     report_json_text(found->message, -1), "interruptions", found->interruptions,
                     "story", texts_of(found->story), "replay", report_json_text(command, -1),
                     "report", report_json_text(whole, -1), "harmless", found->harmless);
}

static json_t *json_of_handlers(const exploration *search)
{
    json_t *all = json_array();
    for (unsigned i = 0; i < search->handlers->len; i++) {
        const handler_coverage *each = &g_array_index(search->handlers, handler_coverage, i);
        json_array_append_new(
            all, json_pack("{s:o, s:b, s:o}", "name", report_json_text(each->name, -1), "ran",
                           each->victims->len, "preempted", texts_of(each->victims)));
    }
    return all;
}

static json_t *json_of_test(const exploration *search)
{
    return json_pack("{s:s, s:o, s:o, s:s, s:I, s:f, s:o, s:o, s:o, s:o*, s:o*}", "target",
                     search->target, "name", report_json_text(search->test->name, -1), "file",
                     report_json_text(search->test->path, -1), "result",
                     outcome_names[search->outcome], "schedules", (json_int_t)search->schedules,
                     "seconds", (double)search->elapsed_us / 1e6, "bounds",
                     texts_of(search->bounds), "handlers", json_of_handlers(search), "waits",
                     texts_of(search->waits), "horizon_us",
                     search->horizon_us ? json_integer((json_int_t)search->horizon_us) : NULL,
                     "message", report_json_text(search->error, -1));
}

void report_searches_json(const GPtrArray *searches, const options *common)
{
    json_t *findings = json_array();
    json_t *tests = json_array();
    json_t *handlers = json_array();
    g_autoptr(GPtrArray) bounds = g_ptr_array_new();
    g_autoptr(GPtrArray) waits = g_ptr_array_new();
    uint64_t schedules = 0;
    uint64_t elapsed_us = 0;
    const char *error = NULL;
    for (unsigned i = 0; i < searches->len; i++) {
        const exploration *search = searches->pdata[i];
        for (unsigned j = 0; j < search->findings->len; j++) {
            json_array_append_new(
                findings, json_of_finding(search->findings->pdata[j], search->test, common));
        }
        json_t *test = json_of_test(search);
        json_array_extend(handlers, json_object_get(test, "handlers"));
        json_array_append_new(tests, test);
        g_ptr_array_extend(waits, search->waits, NULL, NULL);
        g_ptr_array_extend(bounds, search->bounds, NULL, NULL);
        schedules += search->schedules;
        elapsed_us += search->elapsed_us;
        error = error ? error : search->error;
    }
    report_json_write(json_pack("{s:s, s:s, s:I, s:f, s:o, s:o, s:o, s:o, s:o, s:o*}", "target",
                                ((const exploration *)searches->pdata[0])->target, "result",
                                outcome_names[report_worst(searches)], "schedules",
                                (json_int_t)schedules, "seconds", (double)elapsed_us / 1e6,
                                "findings", findings, "bounds", texts_of(bounds), "handlers",
                                handlers, "waits", texts_of(waits), "tests", tests, "message",
                                report_json_text(error, -1)),
                      stdout);
}

void report_replay_json(const finding *found, const scenario *test, const options *common)
{
    report_json_write(json_pack("{s:s, s:i, s:[o]}", "result", outcome_names[SEARCH_FOUND],
                                "schedules", 1, "findings", json_of_finding(found, test, common)),
                      stdout);
}
