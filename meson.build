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
# are 'common', or that hold in the 'built' tree or the 'installed' one.
targets = {}

subdir('core')
subdir('qemu')
if meson.is_cross_build()
  subdir('tools/workloads')
  subdir_done()
endif
subdir('sim')
subdir('hal_rp2350')
subdir('tools/pico2')
subdir('tools')

# UBSan would only print what it finds. Status 1 is a verdict of `pawl`, so no sanitizer may use it.
test_environment = {
  'ASAN_OPTIONS': 'exitcode=99',
  'UBSAN_OPTIONS': 'halt_on_error=1:exitcode=99:print_stacktrace=1',
}
subdir('core/tests')
subdir('hal_rp2350/tests')
subdir('tools/tests')
subdir('pytest')
