# tools/fuzz builds these, with clang and with everything instrumented.
usb = declare_dependency(
  sources: usb_request_sources,
  # The port's header checks for the chip's core. None of its assembly is used.
  compile_args: ['-D__ARM_ARCH_PROFILE=77', '-D__ARM_ARCH=8', '-D__ARM_ARCH_ISA_THUMB=2'],
  include_directories: [cortex_m_include, include_directories('../../hal_rp2350/include')],
)
yaml = declare_dependency(sources: 'playable.c', link_args: '-Wl,--wrap=fopen64')
client = declare_dependency(link_args: '-Wl,--wrap=read,--wrap=write,--wrap=exit')

# Scenarios name targets, which a program looks up beside itself.
configure_file(input: built_targets, output: 'targets.ini', copy: true)

fuzzers = []
foreach name, more : {
  'frame': [],
  'image': [],
  'layout': [],
  'message': [],
  'option': [],
  'pattern': [],
  'relay': client,
  'scenario': yaml,
  'step': yaml,
  'token': [],
  'usb': usb,
  'value': [],
}
  fuzzers += executable(
    name,
    name + '.c',
    'fuzz.c',
    build_by_default: false,
    link_args: '-fsanitize=fuzzer',
    dependencies: [tool, more],
  )
endforeach
alias_target('fuzzers', fuzzers)
