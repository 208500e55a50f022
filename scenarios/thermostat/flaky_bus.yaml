name: No two faults on the bus raise the alarm
extends: thermostat.header.yaml
explore: true
parts:
  sensor:
    {type: i2c-registers, sda: 4, scl: 5, address: 0x48, width: 16, faults: {nak: 1, stretch: 1}}
steps:
  - delay: 1ms
  - expect-hold: {pin: alarm, value: off, for: 450ms}
