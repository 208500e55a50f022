/* What C++ adds: static objects, classes as elements and as fields, namespaces, and its switches.
 */
#include "support.h"

namespace
{

/* ---- Static objects are constructed in order, before main, and may use Pawl ---- */

class Lamp
{
  public:
    explicit Lamp(unsigned pin) : output(pawl_gpio_output(pin, false))
    {
        note('l');
    }
    void light() const
    {
        pawl_gpio_write(output, true);
    }

  private:
    pawl_output output;
};

const Lamp lamp(25);
const pawl_input button = (note('b'), pawl_gpio_input(16, PAWL_PULL_UP));

struct Shape {
    virtual ~Shape() = default;
    virtual int corners() const = 0;
};

struct Square final : Shape {
    int corners() const override
    {
        return 4;
    }
};

int count_calls()
{
    static int calls = (note('s'), 0);
    return ++calls;
}

/* ---- Elements and fields may have initialisers ---- */

struct Reading {
    int value = -1;
    bool is_valid = false;
};

enum class Command : uint8_t { stop, sample = 126, rest = 127 };

PAWL_SIGNAL(Reading) latest;
PAWL_CHANNEL(Command, 2) commands;
PAWL_LOCAL_CHANNEL(const char *, 1) names;

} // namespace

namespace sensor
{

PAWL_ASYNC(measure, {
    int gain = 3;
    Reading result;
})
{
    PAWL_AWAIT(pawl_sleep(pawl_ms(1)));
    self->result = {self->gain * 7, true};
}
PAWL_END

PAWL_TASK(serve, {
    Command command;
    measure_frame call;
    PAWL_BRANCHES(2) race;
})
{
    for (;;) {
        PAWL_AWAIT(pawl_channel_receive(&commands, &self->command));
        switch (self->command) {
        case Command::stop:
            return;
        case Command::sample:
            PAWL_AWAIT(pawl_within(&self->race, pawl_ms(9), pawl_call(measure, &self->call)));
            pawl_signal_set(&latest, self->call.fields.result);
            break;
        case Command::rest:
            PAWL_AWAIT(pawl_yield());
            PAWL_AWAIT(pawl_channel_send(&names, "rested"));
            break;
        }
    }
}
PAWL_END

} // namespace sensor

/* ---- A thread may block in a member of a template, with objects in scope ---- */

template <class T> class Mailbox
{
  public:
    void put(T value)
    {
        PAWL_BLOCK(pawl_channel_send(&channel, value));
    }
    T take()
    {
        T value;
        PAWL_BLOCK(pawl_channel_receive(&channel, &value));
        return value;
    }

  private:
    PAWL_CHANNEL(T, 0) channel;
};

static Mailbox<int> mailbox;
static PAWL_THREAD(1024) worker;

int main()
{
    PAWL_ASSERT(noted("lb") && pawl_gpio_read(button));
    lamp.light();
    PAWL_ASSERT(count_calls() == 1 && count_calls() == 2 && noted("s"));

    Shape *volatile shape = new Square;
    PAWL_ASSERT(shape->corners() == 4);
    delete shape;

    pawl_spawn(sensor::serve, 1);
    Reading reading;
    PAWL_BLOCK(pawl_channel_send(&commands, Command::sample));
    PAWL_BLOCK(pawl_signal_wait(&latest, &reading));
    PAWL_ASSERT(reading.value == 21 && reading.is_valid);

    const char *name = nullptr;
    PAWL_BLOCK(pawl_channel_send(&commands, Command::rest));
    PAWL_BLOCK(pawl_channel_receive(&names, &name));
    PAWL_ASSERT(strcmp(name, "rested") == 0);
    PAWL_BLOCK(pawl_channel_send(&commands, Command::stop));

    const auto work = [](void *) { mailbox.put(42); };
    pawl_thread_start(&worker, work, nullptr, 2);
    PAWL_ASSERT(mailbox.take() == 42);
    pawl_run();
}
