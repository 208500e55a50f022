/* The other primitives, where one act serves several blocked threads, or where what a wait uses
   lies on the stack of a thread that may be preempted. */
#include "thread_world.h"

enum { CASES = 9 };
enum { PERMITS, HEAD_GIVES_UP, READERS, FLAGS, WATCH, PIPE, ONCE, SERVICE, CALLBACK };

static pawl_semaphore permits;
static pawl_rwlock table;
static pawl_flags flags;
static PAWL_WATCH(uint32_t) level;
static PAWL_PIPE(2) bytes;
static pawl_once radio;
static PAWL_SERVICE(uint32_t, uint32_t) doubler;
static volatile unsigned value;

static void serve_all(void)
{
    if (CASE == FLAGS) {
        pawl_flags_set(&flags, 3);
    } else if (CASE == WATCH) {
        pawl_watch_set(&level, 7);
    } else {
        pawl_semaphore_release(&permits, 3);
    }
}

static void ring(pawl_callback *callback PAWL_UNUSED)
{
    serve_all();
}

/* One cancellation lets in both that are blocked behind it. */
static void want_too_many(void)
{
    PAWL_BRANCHES(2) limit;
    pawl_semaphore_release(&permits, 2);
    PAWL_BLOCK(pawl_within(&limit, pawl_us(5), pawl_semaphore_acquire(&permits, 3)));
    PAWL_ASSERT(pawl_timed_out(&limit));
}

static void acquire_one(void)
{
    PAWL_BLOCK(pawl_semaphore_acquire(&permits, 1));
}

static void read_table(void)
{
    pawl_rwlock_hold hold = {0};
    PAWL_BLOCK(pawl_rwlock_read(&table, &hold));
    PAWL_ASSERT(value % 2 == 0);
    pawl_rwlock_unlock(&table, &hold);
}

static void write_table(void)
{
    pawl_rwlock_hold hold = {0};
    PAWL_BLOCK(pawl_rwlock_write(&table, &hold));
    value++;
    PAWL_BLOCK(pawl_sleep(pawl_us(5)));
    value++;
    pawl_rwlock_unlock(&table, &hold);
}

static void pass_flag_on(uint32_t flag)
{
    pawl_flags_result result;
    PAWL_BLOCK(pawl_flags_wait_any(&flags, flag, &result));
    PAWL_ASSERT(result.taken == flag);
    pawl_flags_set(&flags, flag);
}

static void use_pipe(bool writes)
{
    pawl_pipe_transfer_frame frame;
    char text[2] = {'a', 'a'};
    if (writes) {
        PAWL_BLOCK(pawl_pipe_write_all(&bytes, &frame, "bbbb", 4));
    } else {
        PAWL_BLOCK(pawl_pipe_read_all(&bytes, &frame, text, sizeof text));
        PAWL_ASSERT(text[0] == 'b' && text[1] == 'b');
    }
}

static void use_radio(void)
{
    if (PAWL_BLOCK(pawl_once_begin(&radio)) == PAWL_ONCE_INITIALISE) {
        PAWL_BLOCK(pawl_sleep(pawl_us(5)));
        value++;
        pawl_once_finish(&radio);
    }
    PAWL_ASSERT(value == 1);
}

static void ask(uint32_t question)
{
    pawl_request request = {0};
    uint32_t answer = 0;
    PAWL_BLOCK(pawl_service_request(&doubler, &request, &question, &answer));
    PAWL_ASSERT(answer == 2 * question);
}

static void answer_twice(void)
{
    for (int i = 0; i < 2; i++) {
        pawl_ticket ticket = {0};
        uint32_t question;
        PAWL_BLOCK(pawl_service_accept(&doubler, &ticket, &question));
        PAWL_ASSERT(pawl_service_reply(&doubler, &ticket, 2 * question));
    }
}

/* The members are numbered from 0, and the last is the urgent one. */
static void take_part(void *argument)
{
    const uint32_t member = (uint32_t)(uintptr_t)argument;
    uint32_t received = 0;
    pawl_observer observer = {0};
    switch (CASE) {
    case READERS:
        member == 2 ? write_table() : read_table();
        break;
    case FLAGS:
        pass_flag_on(member == 2 ? 1 : 2);
        break;
    case WATCH:
        PAWL_BLOCK(pawl_watch_changed(&level, &observer, &received));
        PAWL_ASSERT(received == 7);
        break;
    case PIPE:
        use_pipe(member == 0);
        break;
    case ONCE:
        use_radio();
        break;
    case SERVICE:
        member == 0 ? answer_twice() : ask(member);
        break;
    case HEAD_GIVES_UP:
        member == 2 ? want_too_many() : acquire_one();
        break;
    default:
        acquire_one();
    }
    do_job();
}

int main(void)
{
    static pawl_callback timer = {.function = ring, .priority = MIDDLE};
    pawl_thread_start(&first, take_part, (void *)0, LOW);
    pawl_thread_start(&second, take_part, (void *)1, LOW);
    pawl_thread_start(&third, take_part, (void *)2, HIGH);
    if (CASE == CALLBACK) {
        pawl_callback_after(&timer, pawl_us(5));
    } else if (CASE == PERMITS || CASE == FLAGS || CASE == WATCH) {
        interrupt_at_any_moment(serve_all, 1);
    }
    run_jobs(3);
}
