/* A client asks a server to add one to a number. An operation is a request and its reply. */
#include <pawl/pawl.h>

static PAWL_SERVICE(uint32_t, uint32_t) successor;
static uint32_t result;

PAWL_TASK(client, { pawl_request request; })
{
    while (result < OPERATIONS) {
        PAWL_AWAIT(pawl_service_request(&successor, &self->request, &result, &result));
    }
}
PAWL_END

PAWL_TASK(server, {
    pawl_ticket ticket;
    uint32_t value;
})
{
    do {
        PAWL_AWAIT(pawl_service_accept(&successor, &self->ticket, &self->value));
        pawl_service_reply(&successor, &self->ticket, self->value + 1);
    } while (self->value + 1 < OPERATIONS);
}
PAWL_END

int main(void)
{
    pawl_spawn(client, 1);
    pawl_spawn(server, 1);
    pawl_run();
    return result != OPERATIONS;
}
