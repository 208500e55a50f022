#include "display.h"

#include "base/text.h"

#include <unistd.h>

/* Quick runs show no progress at all, and a log gets a line only now and then. */
static int64_t progress_interval_us(void)
{
    return isatty(STDERR_FILENO) ? G_TIME_SPAN_SECOND / 2 : 5 * G_TIME_SPAN_SECOND;
}

display display_new(bool quiet, bool shows_timeline, unsigned test_count)
{
    return (display){.quiet = quiet,
                     .shows_timeline = shows_timeline,
                     .test_count = test_count,
                     .test_number = 1,
                     .story = timeline_new(),
                     .next_progress_us = g_get_monotonic_time() + progress_interval_us()};
}

void display_clear(display *screen)
{
    timeline_clear(&screen->story);
}

static void erase_progress(display *screen)
{
    if (screen->progress_shown) {
        fputs("\r\033[K", stderr);
        screen->progress_shown = false;
    }
}

void display_progress(display *screen, const scenario *test, const char *status)
{
    if (g_get_monotonic_time() < screen->next_progress_us || screen->mid_line) {
        return;
    }
    screen->next_progress_us = g_get_monotonic_time() + progress_interval_us();
    erase_progress(screen);
    fflush(stdout);
    g_autofree char *name = text_printable(test->name, MIN(strlen(test->name), 40), false);
    screen->progress_shown = isatty(STDERR_FILENO);
    fprintf(stderr, "[%u/%u] %s: %s%s", screen->test_number, screen->test_count, name, status,
            screen->progress_shown ? "" : "\n");
}

void display_time(display *screen, const scenario *test, uint64_t time_us)
{
    g_autofree char *time = text_duration(time_us);
    g_autofree char *status = g_strconcat("at ", time, NULL);
    display_progress(screen, test, status);
}

static void show(display *screen, const char *bytes, size_t length)
{
    if (length && !screen->quiet) {
        erase_progress(screen);
        fwrite(bytes, 1, length, stdout);
        screen->mid_line = bytes[length - 1] != '\n';
    }
}

static void show_story(display *screen)
{
    show(screen, screen->story.lines->str, screen->story.lines->len);
    g_string_truncate(screen->story.lines, 0);
}

/* One written step may be played as several. */
static void add_step(display *screen, const session *run, uint64_t time_us)
{
    if (screen->shows_timeline && run->step && run->step->line != screen->shown_line) {
        screen->shown_line = run->step->line;
        g_autofree char *text = g_strdup_printf("%s, line %u", run->step->name, run->step->line);
        timeline_add_line(&screen->story, time_us, "step", text);
    }
}

void display_message(const session *run, const pawl_message *message, void *context)
{
    display *screen = context;
    if (screen->recorder) {
        trace_message(run, message, screen->recorder);
    }
    switch (message->kind) {
    case PAWL_MESSAGE_SERIAL:
        if (!run->test->script->len && !screen->shows_timeline) {
            show(screen, message->text.bytes, message->text.length);
        }
        break;
    case PAWL_MESSAGE_EVENT:
        if (screen->shows_timeline) {
            timeline_add_event(&screen->story, run, message);
        }
        break;
    case PAWL_MESSAGE_STEP_BEGUN:
        add_step(screen, run, message->begun.time_us);
        break;
    case PAWL_MESSAGE_PROGRESS:
    case PAWL_MESSAGE_WANT_STEPS:
        display_time(screen, run->test, message->time_us);
        break;
    default:
        break;
    }
    show_story(screen);
}

const char *display_label(result_status status)
{
    static const char *const plain[] = {"PASS ", "FAIL ", "ERROR", "SKIP "};
    static const char *const coloured[] = {"\033[1;32mPASS\033[0m ", "\033[1;31mFAIL\033[0m ",
                                           "\033[1;31mERROR\033[0m", "\033[1;33mSKIP\033[0m "};
    const char *no_colour = g_getenv("NO_COLOR");
    return (isatty(STDOUT_FILENO) && !(no_colour && *no_colour) ? coloured : plain)[status];
}

void display_finish(display *screen)
{
    timeline_finish(&screen->story);
    show_story(screen);
    erase_progress(screen);
    show(screen, "\n", screen->mid_line);
}

void display_result(display *screen, const result *outcome)
{
    display_finish(screen);
    screen->test_number++;
    screen->shown_line = 0;

    g_autoptr(GString) text = g_string_new(NULL);
    const scenario *test = outcome->test;
    g_autofree char *name = text_one_line(test->name);
    g_autofree char *time = text_duration(outcome->time_us);
    g_string_append_printf(text, "%s %s", display_label(outcome->status), name);
    if (outcome->target) {
        g_string_append_printf(text, " [%s]", outcome->target);
    }
    if (outcome->status == RESULT_SKIPPED) {
        g_string_append_printf(text, " (%s)", outcome->message);
    } else if (outcome->status == RESULT_PASSED) {
        g_string_append_printf(text, outcome->search ? " (%s)" : " (%s of virtual time)",
                               outcome->search ?: time);
        measures_append(text, outcome->measures);
        for (unsigned i = 0; outcome->caveats && i < outcome->caveats->len; i++) {
            g_string_append_printf(text, "\n      %s", (const char *)outcome->caveats->pdata[i]);
        }
    } else if (outcome->status == RESULT_FAILED) {
        g_string_append_printf(text, "\n\n%s", outcome->report);
    }
    g_string_append_c(text, '\n');
    show(screen, text->str, text->len);
    fflush(stdout);
    if (outcome->status == RESULT_ERROR) {
        fputs(outcome->report, stderr);
    }
}

void display_summary(const display *screen, const summary *all)
{
    if (screen->quiet) {
        return;
    }
    printf("%u passed, %u failed", all->counts[RESULT_PASSED], all->counts[RESULT_FAILED]);
    if (all->counts[RESULT_ERROR]) {
        printf(", %u could not run", all->counts[RESULT_ERROR]);
    }
    if (all->counts[RESULT_SKIPPED]) {
        printf(", %u skipped", all->counts[RESULT_SKIPPED]);
    }
    putchar('\n');
}
