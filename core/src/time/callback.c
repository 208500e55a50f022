#include "../sched/cancel.h"
#include "../sched/ready.h"

#include <pawl/callback.h>

/* The setter is on the ready queue while this holds. */
static bool setting_is_new(const pawl_callback *callback)
{
    return callback->setter.waiter.place != 0;
}

static void pass_setting_on(pawl_callback *callback)
{
    if (!setting_is_new(callback)) {
        pawl_task_schedule(&callback->setter);
    }
}

static void change(pawl_callback *callback, bool is_set)
{
    pawl_cpu.live_tasks += (unsigned)is_set - (unsigned)callback->is_set;
    callback->is_set = is_set;
}

static void poll_setter(pawl_task *setter)
{
    pawl_callback *callback = PAWL_CONTAINER_OF(setter, pawl_callback, setter);
    pawl_port_mask();
    setter->waiter.place = 0;
    pawl_task_withdraw(&callback->sleeper);
    pawl_waiter_note(&callback->sleeper.waiter, PAWL_TASK_FINISHED);
    const bool is_set = callback->is_set;
    const pawl_instant due = callback->ticker.last;
    if (is_set) {
        pawl_port_unmask();
        pawl_sleep_until_start(&callback->sleeper.waiter, due);
    }
}

static void poll_sleeper(pawl_task *sleeper)
{
    pawl_callback *callback = PAWL_CONTAINER_OF(sleeper, pawl_callback, sleeper);
    pawl_port_mask();
    pawl_waiter_note(&sleeper->waiter, PAWL_TASK_FINISHED);
    if (setting_is_new(callback)) {
        return;
    }
    change(callback, callback->ticker.period.us != 0);
    pawl_port_unmask();
    callback->function(callback);

    pawl_port_mask();
    if (callback->is_set && !setting_is_new(callback)) {
        pawl_ticker_advance(&callback->ticker, pawl_port_now());
        const pawl_instant due = callback->ticker.last;
        pawl_port_unmask();
        pawl_sleep_until_start(&sleeper->waiter, due);
    }
}

static void prepare(pawl_callback *callback)
{
    PAWL_REQUIRE(callback->function, "a callback timer needs a function");
    pawl_require_lasting(callback);
    pawl_task *sleeper = &callback->sleeper;
    pawl_task_place(sleeper, callback->executor, callback->priority);
    sleeper->continuation.poll = poll_sleeper;
#if PAWL_CHECKED
    static const pawl_site timer = {.file = "", .text = "its timer"};
    pawl_task_register(sleeper, "callback", 0, &timer);
#endif
    pawl_servant_prepare(&callback->setter, sleeper, poll_setter);
}

static void set(pawl_callback *callback, pawl_instant time, pawl_duration period)
{
    const uint32_t state = pawl_critical_enter();
    if (!callback->sleeper.continuation.poll) {
        prepare(callback);
    }
    callback->ticker = (pawl_ticker){.last = time, .period = period, .policy = callback->policy};
    change(callback, true);
    pass_setting_on(callback);
    pawl_critical_exit(state);
}

void pawl_callback_at(pawl_callback *callback, pawl_instant time)
{
    set(callback, time, pawl_us(0));
}

void pawl_callback_after(pawl_callback *callback, pawl_duration delay)
{
    set(callback, pawl_after(pawl_port_now(), delay), pawl_us(0));
}

void pawl_callback_every(pawl_callback *callback, pawl_duration period)
{
    PAWL_REQUIRE(period.us > 0, "a periodic callback needs a period");
    set(callback, pawl_after(pawl_port_now(), period), period);
}

bool pawl_callback_stop(pawl_callback *callback)
{
    const uint32_t state = pawl_critical_enter();
    const bool was_set = callback->is_set;
    if (was_set) {
        change(callback, false);
        pass_setting_on(callback);
    }
    pawl_critical_exit(state);
    return was_set;
}
