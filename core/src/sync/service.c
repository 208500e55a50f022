/* A client is parked from its request to its reply, so cancelling it unlinks it at once, and a
   reply that finds nobody parked writes nothing. */
#include "handoff.h"

#include <pawl/service.h>

static bool has_client(const pawl_ticket *ticket)
{
    return ticket->request && ticket->request->accepted.queue.first;
}

static void untie(pawl_ticket *ticket)
{
    if (ticket->request) {
        ticket->request->ticket = NULL;
        ticket->request = NULL;
    }
    pawl_waiter *lookout = pawl_queue_pop(&ticket->lookout);
    if (lookout) {
        pawl_wake(lookout);
    }
}

static void client_changed(pawl_watched_queue *accepted)
{
    pawl_ticket *ticket = ((pawl_request *)accepted)->ticket;
    if (ticket && !accepted->queue.first) {
        untie(ticket);
    }
}

static void close_ticket(pawl_ticket *ticket, uint16_t outcome)
{
    if (has_client(ticket)) {
        pawl_waiter *client = pawl_queue_pop(&ticket->request->accepted.queue);
        client->amount = outcome;
        pawl_wake(client);
    }
    untie(ticket);
    ticket->service = NULL;
}

/* ---- A ticket as a guard of its server ---- */

static void release(pawl_guard *guard, bool cancelled)
{
    pawl_ticket *ticket = (pawl_ticket *)guard;
    PAWL_REQUIRE_AT(cancelled, "a server ends without replying to a request", ticket->site, NULL);
    close_ticket(ticket, PAWL_UNANSWERED);
}

static void moved(pawl_guard *guard, pawl_task *holder)
{
    pawl_ticket *ticket = (pawl_ticket *)guard;
    ticket->server = holder;
    ticket->frame = holder->continuation.state;
}

static bool ends_with(const pawl_guard *guard, const pawl_call_link *frame)
{
    return ((const pawl_ticket *)guard)->frame == frame;
}

static const pawl_guard_kind kind = {.release = release, .moved = moved, .ends_with = ends_with};

/* ---- Accepting ---- */

static void require_closed(const pawl_ticket *ticket, const pawl_site *site)
{
    PAWL_REQUIRE_AT(!ticket->service, "this ticket is still open, or did not start as zero", site,
                    ticket->guard.kind == &kind ? ticket->site : NULL);
}

static void prepare(pawl_ticket *ticket, void *question, const pawl_site *site)
{
    require_closed(ticket, site);
    ticket->question = question;
    ticket->site = site;
}

/* Takes the first client, if there is one. */
static bool open_ticket(pawl_service *service, pawl_ticket *ticket, pawl_task *server, size_t size)
{
    pawl_waiter *client = pawl_queue_pop(&service->clients);
    if (!client) {
        return false;
    }
    pawl_request *request = client->destination;
    PAWL_REQUIRE_AT(request->client == client, "a request is in two waits at once",
                    pawl_await_of(client), NULL);
    pawl_copy_element(ticket->question, request->question, size);
    pawl_park_watched(&request->accepted, client, client_changed);
    request->ticket = ticket;
    ticket->request = request;
    ticket->service = service;
    ticket->server = NULL;
    if (server) {
        pawl_guard_add(server, &ticket->guard, &kind);
        moved(&ticket->guard, server);
    }
    return true;
}

pawl_status pawl_service_request_start(pawl_waiter *waiter, pawl_service *service,
                                       pawl_request *request, const void *question, size_t size,
                                       void *answer)
{
    pawl_require_lasting(request);
    pawl_require_lasting(question);
    pawl_require_lasting(answer);
    pawl_wait_begin(waiter);
    PAWL_REQUIRE_AT(!request->ticket, "a request is in two waits at once, or did not start as zero",
                    pawl_await_of(waiter), NULL);
    *request = (pawl_request){.client = waiter, .question = question, .answer = answer};
    waiter->destination = request;
    const pawl_status parked = pawl_park(&service->clients, waiter);

    pawl_waiter *server = pawl_queue_pop(&service->servers);
    if (server) {
        pawl_ticket *ticket = server->destination;
        require_closed(ticket, pawl_await_of(server));
        open_ticket(service, ticket, (pawl_task *)server, size);
        pawl_wake(server);
    }
    return parked;
}

pawl_status pawl_service_accept_start(pawl_waiter *waiter, pawl_service *service,
                                      pawl_ticket *ticket, void *question, size_t size,
                                      const pawl_site *site)
{
    pawl_require_lasting(ticket);
    pawl_require_lasting(question);
    pawl_wait_begin(waiter);
    prepare(ticket, question, site);
    if (open_ticket(service, ticket, (pawl_task *)waiter, size)) {
        return PAWL_DONE;
    }
    waiter->destination = ticket;
    return pawl_park(&service->servers, waiter);
}

bool pawl_service_take(pawl_task *task, pawl_service *service, pawl_ticket *ticket, void *question,
                       size_t size, const pawl_site *site)
{
    const uint32_t state = pawl_critical_enter();
    prepare(ticket, question, site);
    const bool accepted = open_ticket(service, ticket, task, size);
    pawl_critical_exit(state);
    return accepted;
}

/* ---- Replying ---- */

bool pawl_service_answer(pawl_service *service, pawl_ticket *ticket, const void *answer,
                         size_t size, const pawl_site *site)
{
    const uint32_t state = pawl_critical_enter();
    PAWL_REQUIRE_AT(ticket->service == service, "this ticket is not open on this service", site,
                    NULL);
    if (ticket->server) {
        pawl_guard_remove(ticket->server, &ticket->guard);
    }
    const bool is_awaited = has_client(ticket);
    if (is_awaited) {
        pawl_copy_element(ticket->request->answer, answer, size);
    }
    close_ticket(ticket, PAWL_ANSWERED);
    pawl_critical_exit(state);
    return is_awaited;
}

bool pawl_ticket_is_abandoned(const pawl_ticket *ticket)
{
    const uint32_t state = pawl_critical_enter();
    const bool is_abandoned = !has_client(ticket);
    pawl_critical_exit(state);
    return is_abandoned;
}

pawl_status pawl_ticket_abandoned_start(pawl_waiter *waiter, pawl_ticket *ticket,
                                        const pawl_site *site)
{
    pawl_wait_begin(waiter);
    PAWL_REQUIRE_AT(!ticket->lookout.first, "a ticket is in two waits at once", site, NULL);
    return has_client(ticket) ? pawl_park(&ticket->lookout, waiter) : PAWL_DONE;
}
