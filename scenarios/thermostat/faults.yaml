name: A sensor that fails runs the fan flat out, until it is back
extends: thermostat.header.yaml
steps:
  - delay: 50ms
  # One reading that is lost is no alarm.
  - inject-fault: {part-id: sensor, fault: nak}
  - expect-hold: {pin: alarm, value: off, for: 300ms}
  - inject-fault: {part-id: sensor, fault: stretch, for: 30ms}
  - expect-hold: {pin: alarm, value: off, for: 300ms}

  # The display takes the whole bus down.
  - inject-fault: {part-id: display, fault: stuck, for: 500ms}
  - wait-serial: {text: "sensor: stuck\n", timeout: 300ms}
  - expect-pin: {pin: alarm, value: on}
  - expect-pwm: {pin: fan, duty: 100%}
  - wait-pin: {pin: alarm, value: off, timeout: 400ms}
  - expect-pwm: {pin: fan, duty: 0%}
