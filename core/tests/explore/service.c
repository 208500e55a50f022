/* A request is accepted at most once. Its answer is written exactly when the server is told so and
   the client too, and never after the client has gone. Guards against timeout-after-acquire,
   timeout-finds-no-owner and cancelled-grant-not-passed.
   A handler joins in every case. */
#include "ledger.h"

enum { CASES = 11 };
enum {
    HANDLER_SERVES,
    SERVER_TRIES,
    URGENT_CLIENT_ARRIVES,
    URGENT_SERVER_ARRIVES,
    REQUEST_TIMES_OUT,
    ACCEPT_TIMES_OUT,
    CLIENT_ABORTED,
    URGENT_CLIENT_ABORTED,
    CLIENT_ABORTED_UNDER_LOOKOUT,
    HANDLER_REPLIES_TO_TIMEOUT,
    SERVER_ABORTED,
};

enum { FIRST = 1, SECOND, LAST };
enum { ABORTS_CLIENT = CASE >= CLIENT_ABORTED && CASE <= CLIENT_ABORTED_UNDER_LOOKOUT };
enum { HAS_RIVAL_SERVER = CASE == ACCEPT_TIMES_OUT || CASE == SERVER_ABORTED };

static PAWL_SERVICE(uint8_t, uint8_t) service;
static ledger accepted, replied, answered, unanswered;
static uint8_t answers[LAST + 1];

static void reply(pawl_ticket *ticket, uint8_t question)
{
    const bool was_abandoned = pawl_ticket_is_abandoned(ticket);
    if (pawl_service_reply(&service, ticket, question)) {
        PAWL_ASSERT(!was_abandoned);
        enter(&replied, question);
    }
}

PAWL_ASYNC(ask, {
    uint8_t question;
    pawl_request request;
    PAWL_BRANCHES(2) limit;
})
{
    AWAIT_OR_RETURN(
        (CASE == REQUEST_TIMES_OUT || CASE == HANDLER_REPLIES_TO_TIMEOUT) &&
            self->question == FIRST,
        pawl_service_request(&service, &self->request, &self->question, &answers[self->question]));
    enter(pawl_outcome() == PAWL_ANSWERED ? &answered : &unanswered, self->question);
}
PAWL_END

PAWL_TASK_POOL(client, 2, {
    uint8_t question;
    ask_frame asking;
})
{
    PAWL_AWAIT(pawl_call(ask, &self->asking, .question = self->question));
}
PAWL_END

/* The ticket that the server has left for the handler to close. */
static pawl_ticket *volatile delegated;

PAWL_TASK_POOL(server, 2, {
    uint8_t question;
    bool is_rival;
    pawl_ticket ticket;
    PAWL_BRANCHES(2) limit;
})
{
    do {
        if (CASE != SERVER_TRIES ||
            !pawl_service_try_accept(&service, &self->ticket, &self->question)) {
            AWAIT_OR_RETURN(CASE == ACCEPT_TIMES_OUT && self->is_rival,
                            pawl_service_accept(&service, &self->ticket, &self->question));
        }
        enter(&accepted, self->question);
        if (self->question == FIRST && CASE == CLIENT_ABORTED_UNDER_LOOKOUT) {
            PAWL_AWAIT(pawl_ticket_abandoned(&self->ticket));
            PAWL_ASSERT(pawl_ticket_is_abandoned(&self->ticket));
        } else if (self->question == FIRST && CASE == HANDLER_REPLIES_TO_TIMEOUT) {
            delegated = &self->ticket;
            pawl_test_irq(DEVICE_LINE, 1);
            PAWL_AWAIT(pawl_ticket_abandoned(&self->ticket));
            while (delegated) {
            }
            continue;
        } else {
            PAWL_AWAIT(pawl_yield());
        }
        reply(&self->ticket, self->question);
    } while (self->question != LAST && !self->is_rival);
}
PAWL_END

static pawl_handle first, second;
static pawl_waker arrival;
static volatile bool has_arrived, is_closing;

PAWL_TASK(closer, { ask_frame asking; })
{
    if (CASE == URGENT_CLIENT_ARRIVES) {
        PAWL_AWAIT_UNTIL(&arrival, has_arrived);
    }
    PAWL_AWAIT(pawl_join(&first));
    PAWL_AWAIT(pawl_join(&second));
    PAWL_AWAIT(pawl_join(&victim));
    is_closing = true;
    PAWL_AWAIT(pawl_call(ask, &self->asking, .question = LAST));
}
PAWL_END

static void handler(void)
{
    if (CASE == URGENT_CLIENT_ARRIVES) {
        second.executor = &urgent;
        pawl_spawn_into(&second, client, 1, .question = SECOND);
        has_arrived = true;
        pawl_waker_wake(&arrival);
    } else if (CASE == URGENT_SERVER_ARRIVES) {
        pawl_spawn_on(urgent, server, 1);
    } else if (CASE == HANDLER_REPLIES_TO_TIMEOUT) {
        reply(delegated, FIRST);
        delegated = NULL;
    } else if (!is_closing) {
        pawl_ticket ticket = {0};
        uint8_t question;
        if (pawl_service_try_accept(&service, &ticket, &question)) {
            enter(&accepted, question);
            reply(&ticket, question);
        }
    }
}

int main(void)
{
    start_urgent_executor();
    victim.executor = CASE == URGENT_CLIENT_ABORTED ? &urgent : NULL;
    pawl_spawn_into(ABORTS_CLIENT ? &victim : &first, client, 1, .question = FIRST);
    if (CASE != URGENT_CLIENT_ARRIVES && CASE != HANDLER_REPLIES_TO_TIMEOUT) {
        pawl_spawn_into(&second, client, 1, .question = SECOND);
    }
    if (HAS_RIVAL_SERVER) {
        pawl_spawn_into(&victim, server, 2, .is_rival = true);
    }
    if (CASE != URGENT_SERVER_ARRIVES) {
        pawl_spawn(server, 0);
    }
    pawl_spawn(closer, 1);
    if (ABORTS_CLIENT || CASE == SERVER_ABORTED) {
        abort_at_any_moment();
    }
    interrupt_at_any_moment(handler, CASE != HANDLER_REPLIES_TO_TIMEOUT);
    pawl_run();
    PAWL_ASSERT(answered == replied && !((answered | unanswered) & ~accepted));
    PAWL_ASSERT(CASE == SERVER_ABORTED || !unanswered);
    for (unsigned question = FIRST; question <= LAST; question++) {
        PAWL_ASSERT(answers[question] == (answered >> question & 1U ? question : 0));
    }
}
