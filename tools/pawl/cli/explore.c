/* pawl explore and pawl replay */
#include "commands.h"

#include "base/text.h"
#include "explore/explorer.h"
#include "explore/report.h"
#include "options.h"
#include "report/display.h"
#include "run/plain_run.h"
#include "scenario/collect.h"

static bool read_shard(const char *text, search_order *order, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, "/", 0);
    if (g_strv_length(parts) != 2 ||
        !g_ascii_string_to_unsigned(parts[1], 10, 1, UINT16_MAX, &order->shards, NULL) ||
        !g_ascii_string_to_unsigned(parts[0], 10, 0, order->shards, &order->shard, NULL)) {
        return fail(error, "pawl explore: --shard: `%s` is not I/N, with I from 1 to N", text);
    }
    /* So 1 to N and 0 to N - 1 both name every shard once. */
    order->shard %= order->shards;
    return true;
}

static bool read_explore_options(char **arguments, options *common, search_order *order,
                                 GError **error)
{
    settings_words words = {0};
    g_autofree char *shard = NULL;
    const GOptionEntry shard_entry = {
        "shard", 0, 0, G_OPTION_ARG_STRING, &shard, "Search only part I of N, from 1 to N", "I/N"};
    g_autoptr(GArray) entries = g_array_new(true, true, sizeof(GOptionEntry));
    settings_add_options(entries, &words);
    g_array_append_val(entries, shard_entry);
    const bool is_parsed = options_parse(
        common, arguments,
        "Runs firmware under every order of its interrupts, threads, hardware and choices.\n"
        "A TEST is a scenario, a folder of them, an ELF image, or C files, which together are one\n"
        "firmware.\n"
        "Exit status: 0 nothing found, 1 found, 2 bad input or set-up, 3 stopped early.",
        (const GOptionEntry *)entries->data, NULL, error);
    *order = explorer_order(common);
    return settings_from_words(&order->chosen, &words, is_parsed ? error : NULL) && is_parsed &&
           (!shard || read_shard(shard, order, error));
}

static exploration *search_where_it_belongs(explorer *usual, const scenario *test, options common,
                                            search_order order)
{
    const char *name = collect_target_of(test, &common, true);
    const bool moves = name && !g_str_equal(name, common.target);
    g_autoptr(GError) error = NULL;
    g_autoptr(explorer) other = moves ? explorer_new(name, common.is_release, &error) : NULL;
    if (!name || error) {
        exploration *none = exploration_new(test);
        scenario_blame(test, &error);
        none->outcome = error ? SEARCH_ERROR : SEARCH_SKIPPED;
        none->error = error ? g_strdup(error->message) : NULL;
        none->target = g_strdup(name ?: common.target);
        return none;
    }
    common.target = (char *)name;
    common.has_target |= moves;
    exploration *search = explorer_search(other ?: usual, test, order);
    plain_run_check(search, &common, &order.chosen);
    return search;
}

int command_explore(char **arguments)
{
    g_autoptr(GError) error = NULL;
    g_auto(options) common = {0};
    search_order order;
    g_autoptr(explorer) searcher = read_explore_options(arguments, &common, &order, &error)
                                       ? explorer_new(common.target, common.is_release, &error)
                                       : NULL;
    if (!searcher) {
        return command_refuse(error, common.json);
    }

    g_autoptr(GPtrArray) tests = collect_tests(&common);
    g_autoptr(GPtrArray) searches =
        g_ptr_array_new_with_free_func((GDestroyNotify)exploration_free);
    for (unsigned i = 0; i < tests->len; i++) {
        exploration *search = search_where_it_belongs(searcher, tests->pdata[i], common, order);
        g_ptr_array_add(searches, search);
        if (!common.json) {
            report_search(search, &common);
            fflush(stdout);
        }
        if (search->error) {
            fprintf(stderr, "%s\n", search->error);
        }
    }
    if (common.json) {
        report_searches_json(searches, &common);
    } else if (searches->len > 1) {
        report_totals(searches);
    }
    static const int statuses[] = {[SEARCH_STOPPED] = EXIT_STOPPED,
                                   [SEARCH_FOUND] = EXIT_FAILED,
                                   [SEARCH_ERROR] = EXIT_BAD_INPUT,
                                   [SEARCH_SKIPPED] = EXIT_PASSED};
    return output_is_written(stdout, "the output") ? statuses[report_worst(searches)]
                                                   : EXIT_BAD_INPUT;
}

static token *read_token(const char *text, GError **error)
{
    token *word =
        text || fail(error, "name the finding with --token") ? token_read(text, error) : NULL;
    g_prefix_error(error, "pawl replay: ");
    return word;
}

int command_replay(char **arguments)
{
    g_autofree char *token_text = NULL;
    g_autofree char *trace_path = NULL;
    gboolean debugs = false;
    gboolean shows_timeline = false;
    const GOptionEntry entries[] = {
        {"token", 0, 0, G_OPTION_ARG_STRING, &token_text, "The finding, as `pawl explore` names it",
         "TOKEN"},
        {"gdb", 0, 0, G_OPTION_ARG_NONE, &debugs, "Run under gdb, and stop at each interruption",
         NULL},
        {"timeline", 0, 0, G_OPTION_ARG_NONE, &shows_timeline, "Print each event as it happens",
         NULL},
        {"trace", 0, 0, G_OPTION_ARG_FILENAME, &trace_path,
         "Write the events as FILE.vcd or FILE.json", "FILE"},
        {0},
    };
    g_autoptr(GError) error = NULL;
    g_auto(options) common = {0};
    g_autoptr(token) word =
        options_parse(&common, arguments,
                      "Repeats a finding of `pawl explore`, given the same TEST, -D and -I.\n"
                      "Exit status: 1 repeated, 2 bad input or a token that no longer fits.",
                      entries, NULL, &error)
            ? read_token(token_text, &error)
            : NULL;
    if (!word) {
        return command_refuse(error, common.json);
    }
    g_autoptr(GPtrArray) tests = collect_tests(&common);
    const scenario *test = tests->pdata[0];
    if (tests->len > 1 && !test->error) {
        g_set_error(&error, PAWL_ERROR, 0,
                    "pawl replay: a token belongs to one test, and here are %u", tests->len);
        return command_refuse(error, common.json);
    }

    g_autoptr(trace) recorder = trace_path ? trace_open(trace_path, &error) : NULL;
    if (error) {
        return command_refuse(error, common.json);
    }

    g_auto(withheld) unfinished_trace = output_withhold(trace_path);
    g_auto(display) screen = display_new(common.json, shows_timeline, 1);
    screen.recorder = recorder;
    const replay_order order = {debugs, display_message, &screen,
                                recorder || (shows_timeline && !common.json)};
    g_autoptr(finding) found = plain_run_owns(word) ? plain_run_replay(test, word, &order, &error)
                                                    : explorer_replay(test, word, &order, &error);
    display_finish(&screen);
    if (!found || !command_finish_trace(recorder, &unfinished_trace, &error)) {
        return command_refuse(error, common.json);
    }
    if (common.json) {
        report_replay_json(found, test, &common);
    } else {
        g_autofree char *name = text_one_line(test->name);
        g_autofree char *text = report_finding(found, test, found->is_renewed ? &common : NULL);
        printf("%s %s\n\n%s", display_label(RESULT_FAILED), name, text);
    }
    return output_is_written(stdout, "the output") ? EXIT_FAILED : EXIT_BAD_INPUT;
}
