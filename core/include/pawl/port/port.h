/* All that the core needs from a chip. A port also supplies <pawl/irq.h> apart from attaching and
   waiting, pawl_now and pawl_work of <pawl/time.h>, and pawl_fail. It may leave out pins or the
   UART if firmware does not use them. Other peripherals are in <pawl/port/peripherals.h>.

   The port's own interrupts run at PAWL_IRQ_PRIORITY_MAX, so no task runs in the middle of one. */
#pragma once

#include <pawl/gpio.h>
#include <pawl/harness/event.h>
#include <pawl/irq.h>
#include <pawl/time.h>

/* The port's header, found by include path. It gives these, inline where speed matters:

   PAWL_PORT_LINE_COUNT                       How many lines firmware may use: 4 or more.
   void pawl_port_mask(void);                 Masks all lines. It does not nest.
   void pawl_port_unmask(void);               Both are compiler barriers.
   bool pawl_port_masked(void);
   bool pawl_port_in_handler(void);
   uintptr_t pawl_port_stack_pointer(void);
   pawl_instant pawl_port_now(void);          pawl_now, for the core's own use.
   void pawl_port_alarm_by(pawl_instant deadline);
       Called masked. pawl_alarm_rang must follow no later than `deadline`, and at once if that has
       passed. It may come early, or more than once. A ring ends all requests made before it. */
#include <pawl_port.h>

PAWL_BEGIN_DECLS

/* ---- Macros that the port's header may define in place of these ---- */

/* A quick pawl_irq_pend for a masked caller. A doorbell is a byte. */
#ifndef pawl_port_ring
#define pawl_port_doorbell(line) (line)
#define pawl_port_ring(doorbell) pawl_irq_pend(doorbell)
#endif

/* pawl_irq_line. */
#ifndef pawl_port_line_of
#define pawl_port_line_of(irq) (irq)
#endif

/* For a chip with fewer than seven levels. A constant beyond them then does not compile. */
#ifndef PAWL_PORT_PRIORITY_MAX
#define PAWL_PORT_PRIORITY_MAX PAWL_IRQ_PRIORITY_MAX
#else
__attribute__((error("this chip has no such interrupt priority"))) unsigned
pawl_no_such_priority(void);
#undef PAWL_VETTED_PRIORITY
#define PAWL_VETTED_PRIORITY(priority)                                                             \
    (__builtin_constant_p(priority) && (priority) > PAWL_PORT_PRIORITY_MAX                         \
         ? pawl_no_such_priority()                                                                 \
         : (unsigned)(priority))
#endif

/* A number that tells a handler from those that it preempts. */
#ifndef pawl_port_context
#define pawl_port_context() pawl_port_in_handler()
#endif

/* Hears that a waiter's state is about to change, in checked builds. */
#ifndef pawl_port_meter
#define pawl_port_meter(waiter, state) ((void)0)
#endif

/* Lets an interrupt that was just unmasked in before the next statement. */
#ifndef pawl_port_barrier
#define pawl_port_barrier() ((void)0)
#endif

/* For threads; see <pawl/port/scheduler.h>. Both switches are called masked. */
#ifndef pawl_port_switch_soon
/* Has pawl_threads_switch called as soon as no mask or handler stands in the way. */
#define pawl_port_switch_soon() ((void)0)
/* The same from a thread, which it unmasks. It returns when that thread goes on. */
#define pawl_port_switch_now() ((void)0)
/* How much static memory gives a thread so many bytes of stack. */
#define PAWL_PORT_STACK_BYTES(bytes) (bytes)
#endif

/* Defines a function of the harness that spares a thread's stack. */
#ifndef PAWL_ON_MAIN_STACK
#define PAWL_ON_MAIN_STACK(name, ...) void name(__VA_ARGS__)
#endif

/* Marks what pays for being inlined across files. */
#ifndef PAWL_HOT
#define PAWL_HOT
#endif

/* Likewise even where the build favours size: its constant arguments fold most of it away. */
#ifndef PAWL_FOLDED
#define PAWL_FOLDED
#endif

/* As PAWL_HOT, within a file. */
#ifdef __OPTIMIZE_SIZE__
#define PAWL_INLINE static inline
#else
#define PAWL_INLINE PAWL_ALWAYS_INLINE
#endif

/* A priority of <pawl/irq.h> as the NVIC's byte, of which less is more urgent. It uses the top four
   bits. */
#ifndef PAWL_NVIC_PRIORITY_OF
#define PAWL_NVIC_PRIORITY_OF(priority) ((uint8_t)((PAWL_IRQ_PRIORITY_MAX + 1 - (priority)) << 4))
#endif

#ifndef pawl_port_refuse_line
#define pawl_port_refuse_line(line) ((void)0)
#endif

#define PAWL_REQUIRE_LINE(line)                                                                    \
    ({                                                                                             \
        pawl_port_refuse_line(line);                                                               \
        PAWL_REQUIRE((line) < PAWL_PORT_LINE_COUNT, "this target has no such interrupt line");     \
    })

/* ---- Functions ---- */

void pawl_alarm_rang(void);

/* Called masked. Returns once an enabled line is pending. */
void pawl_port_sleep(void);

/* For pawl_port_sleep, on a chip that has several sleep states: the deepest in which every running
   counter of <pawl/driver/counter.h> still counts and can interrupt. 0 is a plain wait for an
   interrupt, and the port numbers the deeper ones. What the system clock needs is the port's own to
   add. */
unsigned pawl_idle_depth(void);

/* The core has checked the arguments. */
void pawl_port_irq_attach(unsigned line, void (*handler)(void), unsigned priority);

/* Pins. The last is called masked. */
void pawl_port_gpio_input(unsigned pin, pawl_pull pull);
void pawl_port_gpio_output(unsigned pin, bool level);
bool pawl_port_gpio_read(unsigned pin);
void pawl_port_gpio_write(unsigned pin, bool level);
void pawl_port_gpio_toggle(unsigned pin);
void pawl_port_gpio_hold_low(unsigned pin, bool holds); /* Of an input, which keeps its pull. */
/* Sets which edges are reported, 0 for none. An edge that is newly asked for starts unlatched. */
void pawl_port_gpio_listen(unsigned pin, unsigned edges);

/* The port's handler clears the latched edges first, and then reports them here. */
void pawl_gpio_edges_seen(unsigned pin, unsigned edges);

/* The console's UART, all called masked. The port keeps received bytes until they are fetched. */
typedef enum { PAWL_UART_RECEIVE, PAWL_UART_TRANSMIT } pawl_uart_direction;

bool pawl_port_uart_get(uint8_t *byte);
bool pawl_port_uart_put(uint8_t byte);
/* Asks for one call of pawl_uart_ready, from a handler, once a get or put can succeed. */
void pawl_port_uart_listen(pawl_uart_direction direction);

void pawl_uart_ready(pawl_uart_direction direction);

PAWL_END_DECLS
