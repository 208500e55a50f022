/* Every byte that a write counted is read once and in order, round a ring that wraps. Guards
   against woken-slot-stolen, cancelled-grant-not-passed, timeout-after-acquire and
   ring-counter-wrap. A handler joins in every case. */
#include "ledger.h"

enum { CASES = 9 };
enum {
    HANDLER_WRITES,
    HANDLER_READS,
    WRITER_TRIES,
    URGENT_READERS,
    RIVAL_IN_SELECT,
    WRITE_TIMES_OUT,
    READ_TIMES_OUT,
    WRITER_ABORTED,
    READER_ABORTED,
};

enum { BYTES = 5, FROM_HANDLER = 6, LAST = 7 };

static PAWL_PIPE(3) stream;
static PAWL_SIGNAL(bool) bell;
static ledger sent, received;
static volatile bool has_rung;

static const uint8_t text[] = {1, 2, 3, 4, 5, FROM_HANDLER, LAST};

static size_t enter_all(ledger *values, const uint8_t *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        enter(values, bytes[i]);
    }
    return count;
}

PAWL_TASK(writer, {
    size_t done;
    PAWL_BRANCHES(2) limit;
})
{
    if (CASE == WRITER_TRIES) {
        self->done = enter_all(&sent, text, pawl_pipe_try_write(&stream, text, 2));
    } else if (CASE == RIVAL_IN_SELECT) {
        PAWL_AWAIT(pawl_select(&self->limit, pawl_signal_wait(&bell, NULL),
                               pawl_pipe_write(&stream, text, 2)));
        PAWL_ASSERT(pawl_finished(&self->limit, 0) != pawl_finished(&self->limit, 1));
        self->done = enter_all(&sent, text, pawl_winner(&self->limit) ? pawl_outcome() : 0);
        pawl_irq_disable(DEVICE_LINE);
        PAWL_ASSERT(pawl_signal_try_take(&bell, NULL) == (has_rung && self->done));
    }
    while (self->done < BYTES) {
        AWAIT_OR_RETURN(CASE == WRITE_TIMES_OUT && self->done == 4,
                        pawl_pipe_write(&stream, text + self->done, BYTES - self->done));
        self->done += enter_all(&sent, text + self->done, pawl_outcome());
    }
}
PAWL_END

/* The rival reads one byte, and the other all the rest. */
PAWL_TASK_POOL(reader, 2, {
    uint8_t bytes[2], latest;
    bool is_rival;
    PAWL_BRANCHES(2) limit;
})
{
    do {
        AWAIT_OR_RETURN(CASE == READ_TIMES_OUT && self->is_rival,
                        pawl_pipe_read(&stream, self->bytes, self->is_rival ? 1 : 2));
        PAWL_ASSERT(enter_all(&received, self->bytes, pawl_outcome()) > 0);
        for (unsigned i = 0; i < pawl_outcome(); i++) {
            if (self->bytes[i] != FROM_HANDLER) {
                PAWL_ASSERT(self->bytes[i] > self->latest);
                self->latest = self->bytes[i];
            }
        }
    } while (self->latest != LAST && !self->is_rival);
}
PAWL_END

static pawl_handle writing;

PAWL_TASK(closer, {})
{
    PAWL_AWAIT(pawl_join(&writing));
    PAWL_AWAIT(pawl_join(&victim));
    pawl_irq_disable(DEVICE_LINE);
    enter(&sent, LAST);
    PAWL_AWAIT(pawl_pipe_write(&stream, &text[LAST - 1], 1));
}
PAWL_END

static void handler(void)
{
    if (CASE == RIVAL_IN_SELECT) {
        has_rung = true;
        pawl_signal_set(&bell, true);
    } else if (CASE == HANDLER_READS) {
        uint8_t bytes[2] = {0};
        enter_all(&received, bytes, pawl_pipe_try_read(&stream, bytes, sizeof bytes));
    } else if (pawl_pipe_try_write(&stream, &text[FROM_HANDLER - 1], 1)) {
        enter(&sent, FROM_HANDLER);
    }
}

int main(void)
{
    start_urgent_executor();
    if (CASE == URGENT_READERS) {
        victim.executor = &urgent;
        pawl_spawn_on(urgent, reader, 1);
    } else {
        pawl_spawn(reader, 0);
    }
    if (CASE != WRITER_ABORTED) {
        pawl_spawn_into(&victim, reader, 2, .is_rival = true);
    }
    pawl_spawn_into(CASE == WRITER_ABORTED ? &victim : &writing, writer, 1);
    pawl_spawn(closer, 1);
    if (CASE >= WRITER_ABORTED) {
        abort_at_any_moment();
    }
    interrupt_at_any_moment(handler, 1);
    pawl_run();
    PAWL_ASSERT(received == sent);
}
