/* Between the step player and a target that runs scenarios. Firmware never uses it.
   The player is not re-entrant: the target calls it masked, or from its most urgent interrupt. */
#pragma once

#include <pawl/check.h>
#include <pawl/harness/event.h>
#include <pawl/harness/protocol.h>
#include <pawl/port/port.h>
#include <pawl/time.h>

PAWL_BEGIN_DECLS

/* The harness keeps times as bare counts. */
static inline uint64_t pawl_after_us(uint64_t time_us, uint64_t duration_us)
{
    return pawl_after((pawl_instant){time_us}, pawl_us(duration_us)).us;
}

static inline uint64_t pawl_min_us(uint64_t first_us, uint64_t second_us)
{
    return first_us < second_us ? first_us : second_us;
}

static inline uint64_t pawl_max_us(uint64_t first_us, uint64_t second_us)
{
    return first_us > second_us ? first_us : second_us;
}

/* ---- The player, called by the target ---- */

/* Greets the client. The target then sets its clock to `start_us`, and calls start before main. */
const pawl_setup *pawl_player_connect(void);

/* The place of the step in hand. */
size_t pawl_player_step_index(void);

/* Where code takes time, what is due at t happens a little later: `slack_us` allows for that.
   `take_event` is pawl_player_take_event, or calls that while the firmware's clock stands still. */
void pawl_player_start(uint64_t slack_us, void (*take_event)(const pawl_event *event));

/* When the player next wants to run, by the firmware's clock. Any event may change it. */
extern uint64_t pawl_player_due_us;

/* Call it once that time has come and the firmware has dealt with all that was due by then.
   Returns true if it gave the firmware something new to react to. */
bool pawl_player_run(void);

/* An event of one of the trace's `observed_kinds`. */
void pawl_player_take_event(const pawl_event *event);

/* Whether a step could tell when such an event came. */
bool pawl_player_observes(pawl_event_kind kind);

/* Tells the client that the run is alive. */
void pawl_player_progress(void);

/* The firmware has made the pin an input or an output. */
void pawl_player_pin_claimed(unsigned pin);

/* The firmware is about to sleep. */
void pawl_player_choose_depth(void);
extern uint8_t pawl_player_depth;

/* main has returned, and pawl_check_exit has passed if its status is 0. This comes back only if
 * there are steps left to play. */
void pawl_player_exited(int status);

/* The firmware is about to reset itself. Returns whether the step in hand waits for that, and so
   ends. */
bool pawl_player_take_reset(pawl_reset_cause cause);

PAWL_NORETURN void pawl_player_refuse(const char *reason);

/* The message of a livelock that the work limit has found. */
#define PAWL_OVERWORKED(has_steps)                                                                 \
    ((has_steps)                                                                                   \
         ? "an endless loop, or more work than --work-limit allows"                                \
         : "main has not returned: an endless loop, or more work than --work-limit allows")

#define PAWL_SPINS_FOR_GOOD "the firmware spins in a loop that nothing can end"
#define PAWL_SPINS_IN_TURN                                                                         \
    "threads take turns to spin: for ever, or for longer than --work-limit allows"
#define PAWL_MASKED_HANG "an endless loop with interrupts masked"

/* The one way to watch the player. Any of the functions may be null. */
typedef struct pawl_player_observer {
    /* Around the player's own work on each event that a step or the client wants. */
    void (*before_event)(const pawl_event *event);
    void (*after_event)(const pawl_event *event);
    void (*before_verdict)(void); /* It may tell the client what it has measured. */
    struct pawl_player_observer *next;
} pawl_player_observer;

/* Observers are called in the order of adding. */
void pawl_player_add_observer(pawl_player_observer *observer);

void pawl_link_tell(const pawl_message *message);

/* The serial console: what the firmware writes, and what the scenario has sent it. */
void pawl_console_write(const char *bytes, size_t size);
size_t pawl_console_input_size(void);
#define pawl_console_has_input() (pawl_console_input_size() != 0)
bool pawl_console_peek(uint8_t *byte);
bool pawl_console_read(uint8_t *byte);

/* <pawl/test.h>: a firing that the outside world still owes. */
typedef struct {
    void (*event)(void); /* Null for an interrupt. */
    unsigned line;
} pawl_firing;

/* Each line, and each function of hardware, is one source. They stand in the order of adding. A
   search names one in a byte. */
#define PAWL_INJECTION_SOURCES_MAX (PAWL_PORT_LINE_COUNT < 224 ? PAWL_PORT_LINE_COUNT + 32 : 256)
extern unsigned pawl_injection_sources; /* How many still owe a firing. */
void pawl_injection_add(pawl_firing firing, unsigned times);

/* Gives a source's firing, and whether it can come now. If it does, spend it. */
bool pawl_injection_ready(unsigned source, pawl_firing *firing);
void pawl_injection_spend(unsigned source);

void pawl_injection_clear(void);

/* Lets the seed pick one that can come now, if there is any. */
bool pawl_injection_take(pawl_firing *firing);

/* For targets that use the software pins: clears one pin's latched edges and returns them, or 0. */
unsigned pawl_soft_pins_take(unsigned *pin);

/* The chip is reset, and lets go of all pins. */
void pawl_soft_pins_reset(void);

/* The body of their pin interrupt. */
static inline void pawl_soft_pins_interrupt(void)
{
    for (unsigned pin, edges; (edges = pawl_soft_pins_take(&pin));) {
        pawl_gpio_edges_seen(pin, edges);
    }
}

/* For a target that saves and restores: each names all that its part changes as a run goes. */
typedef void pawl_state_lister(void *start, size_t size);
void pawl_player_list_state(pawl_state_lister *add);
void pawl_injection_list_state(pawl_state_lister *add);
void pawl_soft_pins_list_state(pawl_state_lister *add);
void pawl_parts_list_state(pawl_state_lister *add);

/* ---- For a target that searches, and lets stimuli arrive while code runs ---- */

/* A range of delays is then no longer picked by the seed. It is open from its least time on, and
   ends at its most. */
void pawl_player_leave_ranges_open(void);

typedef enum {
    PAWL_PLAYER_IDLES, /* There are no steps. */
    PAWL_PLAYER_DELAYS,
    PAWL_PLAYER_MAY_GO_ON, /* In an open range. */
    PAWL_PLAYER_STIMULATES,
    PAWL_PLAYER_JUDGES,
    PAWL_PLAYER_ENDS,
} pawl_player_phase;

/* What the step in hand does. */
pawl_player_phase pawl_player_doing(void);

static inline bool pawl_player_judges(void)
{
    return pawl_player_doing() >= PAWL_PLAYER_JUDGES;
}

/* The next stimulus and when it is due, if only delays of known lengths come first; or never. */
uint64_t pawl_player_stimulus_us(pawl_message *stimulus);

uint64_t pawl_player_step_start_us(void);

/* The delay in hand ends now; or the stimulus in hand is due now. */
void pawl_player_hasten(void);

/* More slack from now on. */
void pawl_player_allow(uint64_t slack_us);

/* From now on a step that times out, or expects a pin's level, is passed over. Nor does the
   scenario end before that time. */
void pawl_player_forbear(uint64_t until_us);

/* ---- The target, called by the player ---- */

/* The link. Both block until done, with the firmware's clock paused. */
void pawl_harness_send(const void *bytes, size_t size);
void pawl_harness_receive(void *bytes, size_t size);

/* The verdict is sent. */
PAWL_NORETURN void pawl_harness_halt(void);

/* Drives a pin from outside, or lets go of it. The target records a PAWL_EVENT_PIN for each change
   of level, whoever causes it. */
void pawl_harness_drive_pin(unsigned pin, unsigned level);
#define PAWL_SHORT_CIRCUIT                                                                         \
    "a short circuit: the firmware and the scenario drive one pin to opposite levels"

/* A target that cannot start its firmware again refuses all three. The second does that, once the
   player has returned. The third says how often the power may yet fail, at any moment. */
void pawl_harness_require_restarts(void);
void pawl_harness_reset(pawl_reset_cause cause);
void pawl_harness_allow_cuts(uint32_t times);

/* Pends the interrupt that calls pawl_soft_pins_interrupt. */
void pawl_harness_pend_pins(void);

/* The firmware has looked at a pin, and so may be waiting for it in a loop. */
void pawl_harness_input_polled(void);

/* Where input takes time, the target puts `pawl_player_due_us` off until it will have come. */
void pawl_harness_serial_arrived(void);

bool pawl_harness_line_pending(unsigned line);
pawl_activity pawl_harness_activity(void);

/* Where the firmware is, from the innermost frame on. Returns how many addresses it stored. */
size_t pawl_harness_backtrace(uintptr_t *addresses, size_t capacity);

PAWL_END_DECLS
