/* Request and reply: a client waits until a server has taken its request and answered it.

       static PAWL_SERVICE(uint8_t, uint16_t) adc;

       PAWL_AWAIT(pawl_service_request(&adc, &self->request, &self->input, &self->millivolts));
       if (pawl_outcome() == PAWL_ANSWERED) {

       PAWL_AWAIT(pawl_service_accept(&adc, &self->ticket, &self->input));
       if (!pawl_service_reply(&adc, &self->ticket, convert(self->input))) {

   Zero is a service that nobody waits on. It stores nothing: a client keeps a pawl_request in its
   frame, and a server a pawl_ticket for each request that it has yet to answer. Both start as
   zero. There may be any number of both, and they are served by priority, then by arrival. Handlers
   may call all but the awaitables.

   A cancelled client is never read from or written to again. If its request had not been accepted,
   no server sees it; if it had, the server's reply returns false. A cancelled accept has taken
   nothing. A server that is cancelled with a ticket open ends its client's wait as PAWL_UNANSWERED.
   Otherwise it is misuse to leave the body that accepted a request without replying. */
#pragma once

#include <pawl/driver/element.h>
#include <pawl/driver/guard.h>

PAWL_BEGIN_DECLS

#define PAWL_SERVICE(question_type, answer_type)                                                   \
    struct {                                                                                       \
        pawl_service service;                                                                      \
        __typeof__(question_type) question[0]; /* These are here for their types. */               \
        __typeof__(answer_type) answer[0];                                                         \
    }

enum { PAWL_UNANSWERED, PAWL_ANSWERED };

/* Awaitable: asks `*question`, and waits for the reply in `*answer`, or drops it if that is NULL.
   Both must last until the await is over. pawl_outcome is then one of the two above. */
#define pawl_service_request(service_, request, question_, answer_)                                \
    pawl_service_request_start(                                                                    \
        PAWL_WAITER, &(service_)->service, PAWL_EXACTLY(pawl_request, request),                    \
        PAWL_ELEMENT_SOURCE(*(service_)->question, question_), sizeof *(service_)->question,       \
        PAWL_ELEMENT_DESTINATION(*(service_)->answer, answer_))

/* Awaitable: opens the ticket for the first request, and copies its question unless `question` is
   NULL. */
#define pawl_service_accept(service_, ticket, question_)                                           \
    pawl_service_accept_start(PAWL_WAITER, PAWL_ACCEPTANCE(service_, ticket, question_))

/* Likewise, or returns false if no client waits. Outside a body no task holds the ticket, so it
   must be static, or else be replied to before it goes out of scope. */
#define pawl_service_try_accept(service_, ticket, question_)                                       \
    pawl_service_take(PAWL_SELF_IF_ANY, PAWL_ACCEPTANCE(service_, ticket, question_))

/* Closes the ticket, from any context. Returns false if the client is gone, and so the answer went
   nowhere. */
#define pawl_service_reply(service_, ticket, answer_)                                              \
    pawl_service_answer(&(service_)->service, PAWL_EXACTLY(pawl_ticket, ticket),                   \
                        PAWL_ELEMENT_COPY(*(service_)->answer, answer_),                           \
                        sizeof *(service_)->answer, PAWL_CALLER(#service_))

/* Awaitable: ends once no client waits on the ticket. A server selects between this and its work,
   to give that up early; it must still reply. One wait at a time. */
#define pawl_ticket_abandoned(ticket)                                                              \
    pawl_ticket_abandoned_start(PAWL_WAITER, PAWL_EXACTLY(pawl_ticket, ticket),                    \
                                PAWL_CALLER(#ticket))

typedef struct pawl_ticket pawl_ticket;

bool pawl_ticket_is_abandoned(const pawl_ticket *ticket);

/* ---- The untyped service behind the macros ---- */

typedef struct {
    pawl_queue clients;
    pawl_queue servers;
} pawl_service;

/* An accepted client waits here and not in the ticket, as a cancelled waiter goes back to its queue
   later, when the ticket may be gone. Whichever of the two ends first unties both. */
typedef struct {
    pawl_watched_queue accepted;
    pawl_ticket *ticket;
    const pawl_waiter *client;
    const void *question;
    void *answer;
} pawl_request;

struct pawl_ticket {
    pawl_guard guard;
    pawl_service *service; /* Null unless it is open. */
    pawl_request *request; /* Null once its client is gone. */
    pawl_task *server;     /* Null for nobody. */
    const void *frame;
    void *question;
    pawl_queue lookout;
    const pawl_site *site; /* Where it was opened. */
};

#define PAWL_ACCEPTANCE(service_, ticket, question_)                                               \
    &(service_)->service, PAWL_EXACTLY(pawl_ticket, ticket),                                       \
        PAWL_ELEMENT_DESTINATION(*(service_)->question, question_), sizeof *(service_)->question,  \
        PAWL_CALLER(#service_)

pawl_status pawl_service_request_start(pawl_waiter *waiter, pawl_service *service,
                                       pawl_request *request, const void *question, size_t size,
                                       void *answer);
pawl_status pawl_service_accept_start(pawl_waiter *waiter, pawl_service *service,
                                      pawl_ticket *ticket, void *question, size_t size,
                                      const pawl_site *site);
PAWL_MUST_USE bool pawl_service_take(pawl_task *task, pawl_service *service, pawl_ticket *ticket,
                                     void *question, size_t size, const pawl_site *site);
bool pawl_service_answer(pawl_service *service, pawl_ticket *ticket, const void *answer,
                         size_t size, const pawl_site *site);
pawl_status pawl_ticket_abandoned_start(pawl_waiter *waiter, pawl_ticket *ticket,
                                        const pawl_site *site);

PAWL_END_DECLS
