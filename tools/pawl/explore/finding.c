#include "finding.h"

#include "base/text.h"

finding *finding_of_result(const result *failure)
{
    /* A step and main's status are assertions of the test's. */
    const bool asserts = g_strv_contains(WORDS("step", "exit"), failure->kind);
    finding *found = g_new(finding, 1);
    *found = (finding){
        .kind = failure->is_late ? "deadline"
                : asserts        ? "assert"
                                 : failure->kind,
        .file = g_strdup(failure->file),
        .line = failure->line,
        .message = g_strdup(failure->message),
        .report = g_strdup(failure->report),
        .story = g_ptr_array_new_with_free_func(g_free),
        .marks = g_array_new(false, true, sizeof(bool)),
        .hints = g_ptr_array_new_with_free_func(g_free),
    };
    return found;
}

static char letter_of(finding_access access)
{
    return access.is_write ? 'W' : 'R';
}

finding *finding_of_accesses(const finding_access accesses[3], const char *variable)
{
    static const char *const verbs[] = {"read", "write"};
    g_autofree char *first = image_place(accesses[0].file, accesses[0].line);
    g_autofree char *between = image_place(accesses[1].file, accesses[1].line);
    g_autofree char *last = image_place(accesses[2].file, accesses[2].line);
    finding *found = g_new(finding, 1);
    *found = (finding){
        .kind = "atomicity",
        .file = g_strdup(accesses[0].file),
        .line = accesses[0].line,
        .message =
            g_strdup_printf("atomicity (%c-%c-%c) on %s: the %s at %s can come between "
                            "this %s and the %s at %s",
                            letter_of(accesses[0]), letter_of(accesses[1]), letter_of(accesses[2]),
                            variable, verbs[accesses[1].is_write], between,
                            verbs[accesses[0].is_write], verbs[accesses[2].is_write], last),
        .story = g_ptr_array_new_with_free_func(g_free),
        .marks = g_array_new(false, true, sizeof(bool)),
        .hints = g_ptr_array_new_with_free_func(g_free),
        .variable = g_strdup(variable),
        .access_count = 3,
        .accesses = {accesses[0], accesses[1], accesses[2]},
    };
    found->report = g_strdup_printf("%s: %s\n", first, found->message);
    return found;
}

void finding_free(finding *found)
{
    for (unsigned i = 0; i < found->access_count; i++) {
        g_free(found->accesses[i].file);
    }
    g_free(found->file);
    g_free(found->message);
    g_free(found->report);
    g_ptr_array_unref(found->story);
    g_array_unref(found->marks);
    g_ptr_array_unref(found->hints);
    g_free(found->variable);
    g_free(found->token);
    g_free(found);
}

static void clear_handler(void *handler)
{
    g_free(((handler_coverage *)handler)->name);
    g_ptr_array_unref(((handler_coverage *)handler)->victims);
}

exploration *exploration_new(const scenario *test)
{
    exploration *search = g_new(exploration, 1);
    *search = (exploration){
        .test = test,
        .findings = g_ptr_array_new_with_free_func((GDestroyNotify)finding_free),
        .bounds = g_ptr_array_new_with_free_func(g_free),
        .handlers = g_array_new(false, false, sizeof(handler_coverage)),
        .waits = g_ptr_array_new_with_free_func(g_free),
    };
    g_array_set_clear_func(search->handlers, clear_handler);
    return search;
}

static gboolean have_same_accesses(const void *first, const void *second)
{
    const finding *one = first;
    const finding *other = second;
    bool are_same = one->access_count == other->access_count;
    for (unsigned i = 0; are_same && i < one->access_count; i++) {
        are_same = one->accesses[i].is_write == other->accesses[i].is_write &&
                   one->accesses[i].line == other->accesses[i].line &&
                   g_str_equal(one->accesses[i].file, other->accesses[i].file);
    }
    return are_same;
}

void exploration_add(exploration *search, finding *found)
{
    search->outcome = SEARCH_FOUND;
    if (g_ptr_array_find_with_equal_func(search->findings, found, have_same_accesses, NULL)) {
        finding_free(found);
    } else {
        g_ptr_array_add(search->findings, found);
    }
}

void exploration_merge(exploration *search, exploration *later)
{
    if (later->outcome == SEARCH_BOUNDED && later->horizon_us) {
        g_autofree char *time = text_duration(later->horizon_us);
        exploration_add_bound(
            search, "In the unoptimised build, every moment of the first %s is searched.", time);
    } else if (later->outcome == SEARCH_BOUNDED && search->outcome == SEARCH_EXHAUSTED) {
        exploration_add_bound(search, "The unoptimised build is searched less far (--effort).");
    }
    search->outcome = MAX(search->outcome, later->outcome);
    search->schedules += later->schedules;
    search->elapsed_us += later->elapsed_us;
    if (later->outcome > SEARCH_SAMPLED) {
        const exploration earlier = *search;
        search->findings = later->findings;
        search->bounds = later->bounds;
        search->error = g_steal_pointer(&later->error);
        later->findings = earlier.findings;
        later->bounds = earlier.bounds;
    }
    exploration_free(later);
}

void exploration_add_bound(exploration *search, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(search->bounds, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

uint64_t exploration_play_us(const exploration *search)
{
    return search->lifetime.never_returns
               ? CLAMP(search->horizon_us, G_TIME_SPAN_SECOND, G_TIME_SPAN_MINUTE)
               : 0;
}

void exploration_free(exploration *search)
{
    g_array_unref(search->handlers);
    g_ptr_array_unref(search->waits);
    g_ptr_array_unref(search->findings);
    g_ptr_array_unref(search->bounds);
    g_free(search->target);
    g_free(search->error);
    g_free(search);
}

void finding_set_unrepeatable(GError **error)
{
    g_set_error(error, PAWL_ERROR, 0,
                "a schedule failed, and did not when it was run again; this is a fault in Pawl");
}
