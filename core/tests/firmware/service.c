/* How a server learns that its client has gone, and replies that come from elsewhere. */
#include "support.h"

static PAWL_SERVICE(char, uint64_t) oracle;
static pawl_ticket shared_ticket;
static pawl_handle handle;
static pawl_mutex lock;

static void reply_from_handler(void)
{
    note(pawl_service_reply(&oracle, &shared_ticket, (uint64_t)1 << 40) ? 'r' : 'g');
}

/* The same request serves for the second wait, while the first one's ticket is still open. */
PAWL_TASK(impatient, {
    PAWL_BRANCHES(2) limit;
    pawl_request request;
    uint64_t answer;
})
{
    PAWL_AWAIT(
        pawl_within(&self->limit, pawl_ms(2),
                    pawl_service_request(&oracle, &self->request, &"1"[0], &self -> answer)));
    PAWL_ASSERT(pawl_timed_out(&self->limit));
    PAWL_AWAIT(pawl_service_request(&oracle, &self->request, &"2"[0], &self -> answer));
    PAWL_ASSERT(pawl_outcome() == PAWL_ANSWERED && self->answer == 2);
}
PAWL_END

PAWL_TASK(attentive, {
    PAWL_BRANCHES(2) limit;
    pawl_ticket first, second;
    char question;
})
{
    PAWL_AWAIT(pawl_service_accept(&oracle, &self->first, &self->question));
    PAWL_ASSERT(self->question == '1' && !pawl_ticket_is_abandoned(&self->first));
    PAWL_AWAIT(pawl_within(&self->limit, pawl_ms(50), pawl_ticket_abandoned(&self->first)));
    PAWL_ASSERT(!pawl_timed_out(&self->limit));
    PAWL_AWAIT(pawl_ticket_abandoned(&self->first));

    PAWL_ASSERT(pawl_service_try_accept(&oracle, &self->second, &self->question));
    PAWL_ASSERT(self->question == '2' && !pawl_service_reply(&oracle, &self->first, 1));
    PAWL_ASSERT(pawl_service_reply(&oracle, &self->second, 2));
}
PAWL_END

PAWL_TASK(patient, {
    pawl_request request;
    uint64_t answer;
})
{
    PAWL_AWAIT(pawl_mutex_lock(&lock));
    PAWL_AWAIT(pawl_service_request(&oracle, &self->request, &"?"[0], &self -> answer));
    note(pawl_outcome() == PAWL_ANSWERED ? (self->answer >> 40 ? 'A' : '?') : 'U');
    pawl_mutex_unlock(&lock);
}
PAWL_END

PAWL_TASK(lender, {})
{
    PAWL_AWAIT(pawl_mutex_lock(&lock));
    pawl_mutex_unlock(&lock);
}
PAWL_END

PAWL_ASYNC(ponder, { pawl_ticket ticket; })
{
    PAWL_AWAIT(pawl_service_accept(&oracle, &self->ticket, NULL));
    PAWL_AWAIT(pawl_sleep(pawl_hours(1)));
}
PAWL_END

PAWL_TASK(driver, {
    PAWL_BRANCHES(2) limit;
    ponder_frame pondering;
})
{
    /* A client that only changes its priority has not gone. */
    pawl_spawn(patient, 2);
    PAWL_AWAIT(pawl_service_accept(&oracle, &shared_ticket, NULL));
    pawl_spawn(lender, 3);
    PAWL_AWAIT(pawl_yield());
    pawl_irq_pend(0);
    PAWL_AWAIT(pawl_yield());
    PAWL_ASSERT(noted("rA"));

    /* The reply comes after the abort, but before the client's executor has carried that out. */
    pawl_spawn_into(&handle, patient, 2);
    PAWL_AWAIT(pawl_service_accept(&oracle, &shared_ticket, NULL));
    pawl_abort(&handle);
    pawl_irq_pend(0);
    PAWL_AWAIT(pawl_join(&handle));
    PAWL_ASSERT(noted("g"));

    pawl_spawn(patient, 2);
    PAWL_AWAIT(pawl_within(&self->limit, pawl_ms(2), pawl_call(ponder, &self->pondering)));
    PAWL_AWAIT(pawl_yield());
    PAWL_ASSERT(noted("U"));
}
PAWL_END

int main(void)
{
    start_line(0, reply_from_handler, 1);
    pawl_spawn(impatient, 1);
    pawl_spawn(attentive, 1);
    pawl_run();
    pawl_spawn(driver, 1);
    pawl_run();
}
