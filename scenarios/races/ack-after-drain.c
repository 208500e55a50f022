/* The CAN handler drains its FIFO and acknowledges the interrupt last. A frame that lands between
   the two is acknowledged unread, and stays in the FIFO for as long as the bus is quiet.

   https://github.com/embassy-rs/embassy/commit/89ced88427dac556199365174287d9bb27818b83

   Finding: deadlock */
#include <pawl/pawl.h>
#include <pawl/test.h>

enum { CAN_LINE = 0, FRAMES = 2 };

static volatile struct {
    unsigned frames_stored;
    unsigned frames_read;
    bool new_frame_flag;
} can;

static volatile bool all_delivered;

static void hardware_receive(void)
{
    can.frames_stored++;
    can.new_frame_flag = true;
    pawl_irq_pend(CAN_LINE);
}

static void drain_fifo(void)
{
    while (can.frames_read != can.frames_stored) {
        all_delivered = ++can.frames_read == FRAMES;
    }
}

static void can_handler(void)
{
    if (!can.new_frame_flag) {
        return;
    }
#ifdef BROKEN
    drain_fifo();
    can.new_frame_flag = false;
#else
    can.new_frame_flag = false;
    drain_fifo();
#endif
}

static void sleep_until(const volatile bool *condition)
{
    while (!*condition) {
        const uint32_t state = pawl_critical_enter();
        if (!*condition) {
            pawl_wait_for_interrupt();
        }
        pawl_critical_exit(state);
    }
}

int main(void)
{
    pawl_irq_attach(CAN_LINE, can_handler, 1);
    pawl_irq_enable(CAN_LINE);
    pawl_test_event(hardware_receive, FRAMES);
    sleep_until(&all_delivered);
    return 0;
}
