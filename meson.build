project(
  'pawl',
  'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 0.61',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
add_project_arguments('-Wshadow', '-Wstrict-prototypes', language: 'c')

source_dir = meson.project_source_root()
include_dir = get_option('includedir')
data_dir = get_option('datadir') / 'pawl'

# Each port adds how `pawl` builds firmware for it: the keys of targets.ini, each with a list, that
# are 'common', or that hold in the 'built' tree or the 'installed' one. A target that cannot be
# built has `lacks` in their place. One that measures a scenario's limits has `measures-with`, built or
# not: the Debian packages that it needs.
targets = {}

subdir('core')
subdir('qemu')
if meson.is_cross_build()
  if not meson.is_subproject()
    subdir('tools/benchmark/workloads')
    subdir('core/tests/release')
  endif
  subdir_done()
endif
subdir('sim')
subdir('hal_rp2350')
subdir('tools/pico2')
subdir('tools')
subdir('tools/cmake')

# For a parent project: the command, and all that it links firmware with or runs it on.
meson.override_find_program('pawl', pawl)
runtime = [sim_library, m33_parts, get_variable('qemu_library', []), pico2_parts]
if meson.is_subproject() and not get_option('tests').enabled()
  subdir_done()
endif

# UBSan would only print what it finds. Status 1 is a verdict of `pawl`, so no sanitizer may use it.
# The gap in ASan's shadow memory covers the Cortex-M's system registers.
test_environment = {
  'ASAN_OPTIONS': 'exitcode=99:protect_shadow_gap=0',
  'UBSAN_OPTIONS': 'halt_on_error=1:exitcode=99:print_stacktrace=1',
}
subdir('core/tests')
subdir('sim/tests/unit')
subdir('hal_rp2350/tests')
subdir('tools/tests')
subdir('tools/fuzzers')
subdir('pytest')
