/* A framed protocol: a length byte, that many bytes, and their sum. A frame that stalls is dropped,
   so that one lost byte cannot put the receiver out of step for good. */
#include <pawl/pawl.h>

#include <stdio.h>

enum { FRAME_TIMEOUT_MS = 20 };

PAWL_ASYNC(read_body, {
    pawl_uart *uart;
    uint8_t length;
    uint8_t bytes[UINT8_MAX];
    uint8_t sum;
})
{
    PAWL_AWAIT(pawl_uart_read(self->uart, self->bytes, self->length));
    PAWL_AWAIT(pawl_uart_read(self->uart, &self->sum, 1));
}
PAWL_END

static bool is_intact(const read_body_fields *body)
{
    uint8_t sum = 0;
    for (unsigned i = 0; i < body->length; i++) {
        sum += body->bytes[i];
    }
    return sum == body->sum;
}

PAWL_TASK(receiver, {
    pawl_uart *uart;
    uint8_t length;
    PAWL_BRANCHES(2) limit;
    read_body_frame body;
})
{
    for (;;) {
        PAWL_AWAIT(pawl_uart_read(self->uart, &self->length, 1));
        PAWL_AWAIT(pawl_within(
            &self->limit, pawl_ms(FRAME_TIMEOUT_MS),
            pawl_call(read_body, &self->body, .uart = self->uart, .length = self->length)));
        if (pawl_timed_out(&self->limit)) {
            puts("timeout");
        } else if (is_intact(&self->body.fields)) {
            printf("ack %u\n", self->length);
        } else {
            puts("nak");
        }
    }
}
PAWL_END

int main(void)
{
    pawl_spawn(receiver, 1, .uart = pawl_uart_console());
    pawl_run();
}
