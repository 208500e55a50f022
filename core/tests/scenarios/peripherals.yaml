name: The ADC, PWM, an open drain, storage and the second UART
firmware: peripherals.c
parts:
  dial: {type: analog, pin: 26, level: 1.65V}
  rail: {type: analog, pin: 29, level: 3300mV}
  lamp: {type: led, pin: 2, active: low}
  peer: {type: serial, tx: 24, rx: 21}
steps:
  - wait-serial: "turn\n"
  - set-control: {part-id: dial, control: level, value: 0.5V}

  - wait-serial: "pwm\n"
  - expect-pwm: {pin: lamp, duty: 75%, rate: 25kHz, tolerance: 0%}
  - expect-control: {part-id: lamp, control: brightness, value: 75%}
  - expect-duty: {pin: 2, duty: 75%, for: 1ms}
  - expect-hold: {pin: 3, value: high, for: 1ms}
  - expect-pwm: {pin: 20, duty: 7.5%, rate: 10Hz, tolerance: 0.01%}
  - wait-pwm: {pin: 20, duty: 7.5%, rate: 50Hz, tolerance: 0.01%, timeout: 5ms}
  - wait-serial: "retimed\n"
  - expect-pwm: {pin: lamp, duty: 75%, rate: 1kHz, tolerance: 0.01%}
  - wait-pin: {pin: 2, value: low, timeout: 6ms}

  - wait-serial: "held\n"
  - expect-pin: {pin: 7, value: low}
  - set-pin: {pin: 7, value: low}
  - delay: 10ms
  - set-pin: {pin: 7, value: z}

  - wait-serial: "talk\n"
  - write-serial:
      part-id: peer
      text: "A line of -21.5 degrees that is longer than the FIFO, in either direction\r\n"
  - wait-serial: {part-id: peer, pattern: "A l?ne * {-22..-21.5} degrees * direction", timeout: 20ms}
  - wait-serial: "flood\n"
  - write-serial: {part-id: peer, text: "0123456789012345678901234567890123456789012345678901234567890123456789"}
  - delay: 50ms
  - write-serial: {part-id: peer, text: "!"}
  - wait-serial: "done\n"
