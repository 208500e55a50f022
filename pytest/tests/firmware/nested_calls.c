/* A task and a thread that wait for good, deep in async calls. */
#include <pawl/pawl.h>

static PAWL_SIGNAL(bool) never;

PAWL_ASYNC(receive, {})
{
    PAWL_AWAIT(pawl_signal_wait(&never, NULL)); /* innermost */
}
PAWL_END

PAWL_ASYNC(exchange, { receive_frame reply; })
{
    PAWL_AWAIT(pawl_call(receive, &self->reply)); /* middle */
}
PAWL_END

PAWL_ASYNC(transact, {
    PAWL_BRANCHES(2) race;
    exchange_frame call;
})
{
    PAWL_AWAIT(pawl_select(&self->race, pawl_signal_wait(&never, NULL), /* select */
                           pawl_call(exchange, &self->call)));
}
PAWL_END

PAWL_TASK(client, { transact_frame call; })
{
    PAWL_AWAIT(pawl_call(transact, &self->call)); /* outermost */
}
PAWL_END

int main(void)
{
    exchange_frame call;
    pawl_spawn(client, 1);
    PAWL_BLOCK(pawl_call(exchange, &call)); /* blocks */
}
