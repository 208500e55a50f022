# The board of the thermostat, which all its scenarios share.
firmware: src/*.c
parts:
  sensor: {type: i2c-registers, sda: 4, scl: 5, address: 0x48, width: 16, registers: {0: 0x1400}}
  display: {type: i2c-registers, sda: 4, scl: 5, address: 0x70}
  log: {type: spi-flash, sck: 18, mosi: 19, miso: 16, cs: 17}
  limiter: {type: analog, pin: 26, level: 3.3V}
  fan: {type: led, pin: 14}
  tachometer: {type: pulses, pin: 15, rate: 40Hz}
  alarm: {type: led, pin: 22, active: low}
  remote: {type: serial, tx: 8, rx: 9, baud: 9600}
