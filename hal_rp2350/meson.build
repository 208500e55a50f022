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

unicorn = dependency('unicorn', version: '>= 2.0.1', required: false)
if unicorn.found()
  subdir('model')
  pico2_parts += pico2_model
endif

# ---- For the chip: one library under the harness, and one for firmware that runs alone ----

pico2_target = {'common': {'lacks': arm_gcc_lacks}}
if arm_gcc_lacks.length() > 0
  targets += {'pico2-model': pico2_target, 'pico2.alone': pico2_target, 'pico2.harness': pico2_target}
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
rp2350_kinds = {
  'alone': files('alone/console.c', 'alone/start.c', 'alone/watchdog.c'),
  'harness': [
    player_sources,
    cortex_m_harness_sources,
    frame_source,
    files(
      'harness/clock.c',
      'harness/console.c',
      'harness/link.c',
      'harness/pins.c',
      'harness/start.c',
    ),
  ],
}
pico2_libraries = {}
foreach kind, sources : rp2350_kinds
  pico2_libraries += {
    kind: custom_target(
      input: arm_compile.process(
        rp2350_sources,
        sources,
        extra_args: ['-I' + rp2350_dir / 'include', '-I' + rp2350_dir / kind],
        preserve_path_from: source_dir,
      ),
      output: 'libpawl-pico2-@0@.a'.format(kind),
      command: arm_archive,
      build_by_default: true,
      install: true,
      install_dir: pico2_dir,
    ),
  }
  pico2_parts += pico2_libraries[kind]
endforeach

pico2_link_flags = device_link_flags + ['-Wl,--build-id']
pico2_scripts = [rp2350_dir / 'rp2350.ld', cortex_m_script]
pico2_installed_scripts = [pico2_dir / 'rp2350.ld', pico2_dir / 'sections.ld']

install_data(pico2_scripts, install_dir: pico2_dir)
install_headers(
  'include/pawl_port.h',
  'include/pawl_rp2350.h',
  cortex_m_header,
  subdir: 'pawl-pico2',
)
foreach kind, name : {'alone': 'pawl-pico2', 'harness': 'pawl-pico2-harness'}
  libraries = ['${prefix}' / pico2_dir / 'libpawl-pico2-@0@.a'.format(kind)] + pico2_link_flags
  foreach script : pico2_installed_scripts
    libraries += '-T${prefix}' / script
  endforeach
  import('pkgconfig').generate(
    name: name,
    description: 'Firmware for Pawl on a Pico 2: ' + kind,
    subdirs: ['.', 'pawl-pico2'],
    extra_cflags: device_flags,
    libraries: libraries,
  )
endforeach

# The model and the board differ only in their `emulator`, so they run the very same image.
pico2_target = {
  'common': device_target + {
    'link-flags': pico2_link_flags,
    'own-dirs': device_own_dirs + [
      rp2350_dir / 'harness',
      rp2350_dir / 'include',
      rp2350_dir / 'link',
      rp2350_dir / 'src',
      include_dir / 'pawl-pico2',
    ],
  },
  'built': {
    'include-dirs': device_include_dirs + [rp2350_dir / 'include'],
    'libraries': [pico2_libraries['harness'].full_path()],
    'linker-scripts': pico2_scripts,
  },
  'installed': {
    'include-dirs': [include_dir, include_dir / 'pawl-pico2'],
    'libraries': [pico2_dir / 'libpawl-pico2-harness.a'],
    'linker-scripts': pico2_installed_scripts,
  },
}

# What `pawl flash` builds, which needs nothing that runs it.
targets += {
  'pico2.harness': pico2_target,
  'pico2.alone': {
    'common': pico2_target['common'],
    'built': pico2_target['built'] + {'libraries': [pico2_libraries['alone'].full_path()]},
    'installed': pico2_target['installed'] + {'libraries': [pico2_dir / 'libpawl-pico2-alone.a']},
  },
}

if unicorn.found()
  targets += {
    'pico2-model': {
      'common': pico2_target['common'] + {'debugger-flags': ['--gdb', '{fd}']},
      'built': pico2_target['built'] + {'emulator': [pico2_model.full_path()]},
      'installed': pico2_target['installed'] + {'emulator': [pico2_program_dir / 'pawl-pico2-model']},
    },
  }
else
  lack = ['Unicorn 2 (Debian: libunicorn-dev)']
  targets += {'pico2-model': {'common': {'lacks': lack}}}
endif
