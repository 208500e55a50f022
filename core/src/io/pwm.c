#include <pawl/driver/claim.h>
#include <pawl/port/peripherals.h>
#include <pawl/pwm.h>

enum { LEAST_HZ = 10, MOST_HZ = 10000000 };

typedef struct {
    pawl_claim claim;
    pawl_pwm_timing timing;
    uint16_t part, whole;
    uint8_t pin;
} channel_state;

static channel_state channels[PAWL_PWM_CHANNELS];

static channel_state *channel_of(pawl_pwm output)
{
    channel_state *channel = &channels[pawl_pwm_channel(output.pin)];
    PAWL_REQUIRE(channel->claim.taken, "this pin is not claimed; see pawl_pwm_output");
    return channel;
}

static channel_state *twin_of(const channel_state *channel)
{
    return &channels[(channel - channels) ^ 1];
}

static void apply(const channel_state *channel)
{
    const uint32_t counts = (uint32_t)channel->part * channel->timing.period;
    pawl_port_pwm_set(channel->pin, channel->timing,
                      (counts + channel->whole / 2) / channel->whole);
}

static void retime(channel_state *channel, pawl_pwm_timing timing)
{
    channel->timing = timing;
    apply(channel);
}

static pawl_pwm_timing timing_for(uint32_t hz, const pawl_site *site)
{
    PAWL_REQUIRE_AT(hz >= LEAST_HZ && hz <= MOST_HZ, "PWM runs at 10 Hz to 10 MHz", site, NULL);
    return pawl_pwm_timing_for(hz);
}

pawl_pwm pawl_pwm_claim(unsigned pin, uint32_t hz, const pawl_site *site)
{
    channel_state *channel = &channels[pawl_pwm_channel(pin)];
    pawl_claim_pin(pin, site);
    pawl_claim_take(&channel->claim, "this pin's PWM channel is already claimed for another", site);
    channel->pin = (uint8_t)pin;
    channel->whole = 1;
    const pawl_pwm_timing timing = timing_for(hz, site);
    const channel_state *twin = twin_of(channel);
    const uint32_t state = pawl_critical_enter();
    PAWL_REQUIRE_AT(!twin->timing.period || (twin->timing.period == timing.period &&
                                             twin->timing.divider == timing.divider),
                    "this pin shares its counter with one that has another rate", site, NULL);
    retime(channel, timing);
    pawl_critical_exit(state);
    return (pawl_pwm){(uint8_t)pin};
}

void pawl_pwm_set_rate(pawl_pwm output, uint32_t hz)
{
    const pawl_pwm_timing timing = timing_for(hz, NULL);
    channel_state *channel = channel_of(output);
    channel_state *twin = twin_of(channel);
    const uint32_t state = pawl_critical_enter();
    retime(channel, timing);
    if (twin->timing.period) {
        retime(twin, timing);
    }
    pawl_critical_exit(state);
}

void pawl_pwm_set(pawl_pwm output, uint32_t part, uint32_t whole)
{
    PAWL_REQUIRE(whole >= 1 && whole <= UINT16_MAX && part <= whole,
                 "a duty is a part of a whole, which runs from 1 to 65535");
    channel_state *channel = channel_of(output);
    const uint32_t state = pawl_critical_enter();
    channel->part = (uint16_t)part;
    channel->whole = (uint16_t)whole;
    apply(channel);
    pawl_critical_exit(state);
}
