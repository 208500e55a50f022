rp2350_dir = meson.current_source_dir()
pico2_dir = get_option('libdir') / 'pawl-pico2'
pico2_program_dir = get_option('libexecdir') / 'pawl'

# ---- For the host: what the model and the board's program share ----

frame_source = files('link/frame.c')
usb_request_sources = files('src/usb_control.c', 'src/usb_descriptors.c', 'src/usb_serial.c')
pico2_host = declare_dependency(
  compile_args: '-D_GNU_SOURCE',
  include_directories: [core_include, include_directories('.')],
  dependencies: dependency('glib-2.0'),
)
pico2_host = declare_dependency(
  link_with: static_library(
    'pawl-pico2-host',
    'host/flash_image.c',
    'host/relay.c',
    frame_source,
    wire_source,
    dependencies: pico2_host,
  ),
  dependencies: pico2_host,
)

pico2_parts = [] # All that the end-to-end tests need.

if unicorn.found()
  subdir('model')
  pico2_parts += pico2_model
endif

# ---- For the chip: a library for each kind of image ----

if machine_lacks.length() > 0
  targets += {'pico2-model': {'common': {'lacks': [' and '.join(machine_lacks)]}}}
endif

pico2_target = {'common': {'lacks': arm_gcc_lacks}}
if arm_gcc_lacks.length() > 0
  foreach name : ['pico2.alone', 'pico2.release', 'pico2.harness']
    targets += {name: pico2_target}
  endforeach
  subdir_done()
endif

rp2350_sources = [
  core_sources,
  cortex_m_sources,
  cortex_m_libc_source,
  cortex_m_fault_sources,
  files(
    'src/boot.c',
    'src/clocks.c',
    'src/cycles.c',
    'src/dma.c',
    'src/gpio.c',
    'src/timer.c',
    'src/uart.c',
    'src/usb_controller.c',
  ),
  usb_request_sources,
]
alone_sources = shipped_sleeps_source + files(
  'alone/console.c',
  'alone/start.c',
  'alone/watchdog.c',
  'src/adc.c',
  'src/i2c.c',
  'src/pwm.c',
  'src/spi.c',
  'src/storage.c',
  'src/uart1.c',
)
harness_sources = [
  resident_player_sources,
  soft_io_source,
  cortex_m_harness_sources,
  frame_source,
  files(
    'harness/clock.c',
    'harness/console.c',
    'harness/link.c',
    'harness/pins.c',
    'harness/start.c',
  ),
]
alone_kind = {
  'own-flags': ['-I' + rp2350_dir / 'alone', '-DPAWL_RP2350_ALONE'],
  'sources': alone_sources,
}
rp2350_kinds = {
  'alone': device_checked + alone_kind + {'package': 'pawl-pico2'},
  'release': device_release + alone_kind + {'package': 'pawl-pico2-release'},
  'harness': device_checked + {
    'package': 'pawl-pico2-harness',
    'own-flags': ['-I' + rp2350_dir / 'harness'],
    'sources': harness_sources,
    'link-flags': device_link_flags + ['-Wl,--build-id'],
  },
}

pico2_scripts = [rp2350_dir / 'rp2350.ld', cortex_m_script]
pico2_installed_scripts = [pico2_dir / 'rp2350.ld', pico2_dir / 'sections.ld']
pico2_own_dirs = device_own_dirs + [
  rp2350_dir / 'alone',
  rp2350_dir / 'harness',
  rp2350_dir / 'include',
  rp2350_dir / 'link',
  rp2350_dir / 'src',
  include_dir / 'pawl-pico2',
]

install_data(pico2_scripts, install_dir: pico2_dir)
install_headers(
  'include/pawl_port.h',
  'include/pawl_rp2350.h',
  cortex_m_headers,
  subdir: 'pawl-pico2',
)

foreach name, kind : rp2350_kinds
  archive = 'libpawl-pico2-@0@.a'.format(name)
  archived = custom_target(
    input: arm_compile.process(
      rp2350_sources,
      kind['sources'],
      extra_args: kind['flags'] + ['-I' + rp2350_dir / 'include'] + kind['own-flags'],
      preserve_path_from: source_dir,
    ),
    output: archive,
    command: arm_archive,
    build_by_default: true,
    install: true,
    install_dir: pico2_dir,
  )
  pico2_parts += archived

  link_flags = kind['link-flags']
  libraries = ['-L${prefix}' / pico2_dir, '-lpawl-pico2-' + name] + link_flags
  foreach script : pico2_installed_scripts
    libraries += '-T${prefix}' / script
  endforeach
  import('pkgconfig').generate(
    name: kind['package'],
    description: 'Firmware for Pawl on a Pico 2: ' + name,
    subdirs: ['.', 'pawl-pico2'],
    extra_cflags: kind['flags'],
    libraries: libraries,
  )

  # What `pawl flash` builds, which needs nothing that runs it.
  targets += {
    'pico2.' + name: {
      'common': device_target + {
        'gcc-flags': kind['flags'],
        'link-flags': link_flags,
        'own-dirs': pico2_own_dirs,
      },
      'built': {
        'include-dirs': device_include_dirs + [rp2350_dir / 'include'],
        'libraries': [archived.full_path()],
        'linker-scripts': pico2_scripts,
      },
      'installed': {
        'include-dirs': [include_dir, include_dir / 'pawl-pico2'],
        'libraries': [pico2_dir / archive],
        'linker-scripts': pico2_installed_scripts,
      },
    },
  }
endforeach

pico2_target = targets['pico2.harness']
if not unicorn.found()
  subdir_done()
endif

# ---- The model runs the images that `pawl flash` builds, which never has <pawl/test.h> ----

test_archive = 'libpawl-pico2-test.a'
test_archived = custom_target(
  input: arm_compile.process(
    cortex_m_host_test_source,
    test_sleeps_source,
    extra_args: device_code_flags + ['-I' + rp2350_dir / 'include'],
  ),
  output: test_archive,
  command: arm_archive,
  build_by_default: true,
  install: true,
  install_dir: pico2_dir,
)
pico2_parts += test_archived

foreach name, flashed : {
  'pico2-model': 'pico2.alone',
  'pico2-model.release': 'pico2.release',
  'pico2-model.harness': 'pico2.harness',
}
  image = targets[flashed]
  is_alone = flashed != 'pico2.harness'
  model_common = image['common'] + (
    is_alone ? machine_target : {'debugger-flags': machine_target['debugger-flags']}
  )
  model_target = {
    'common': model_common,
    'built': image['built'] + {
      'libraries': image['built']['libraries'] + (is_alone ? [test_archived.full_path()] : []),
      'emulator': [pico2_model.full_path()],
    },
    'installed': image['installed'] + {
      'libraries': image['installed']['libraries'] + (is_alone ? [pico2_dir / test_archive] : []),
      'emulator': [pico2_program_dir / 'pawl-pico2-model'],
    },
  }
  targets += {name: model_target}
  if is_alone
    targets += {
      name + '.unoptimised': model_target + {
        'common': model_common + {'gcc-flags': model_common['gcc-flags'] + unoptimised_flags},
      },
    }
  endif
endforeach
