cortex_m_include = include_directories('include')
cortex_m_sources = files('port/nvic.c', 'port/startup.c', 'libc/thread_libc.c', 'port/threads.c')
cortex_m_libc_source = files('libc/libc.c', 'libc/cxx_exit.c') + cxx_source
cortex_m_fault_sources = files('harness/backtrace.c', 'harness/faults.c')
cortex_m_harness_sources = files('harness/harness.c', 'harness/interrupts.c', 'harness/parts.c')
cortex_m_host_test_source = files('harness/host_test.c')
cortex_m_headers = files('include/pawl_cortex_m.h', 'include/pawl_host.h')
cortex_m_script = meson.current_source_dir() / 'port/sections.ld'

cortex_m_machine_flags = ['-mcpu=cortex-m33', '-mthumb', '--specs=picolibc.specs']
cortex_m_flags = cortex_m_machine_flags + ['-ffunction-sections', '-fdata-sections']
cortex_m_link_flags = cortex_m_machine_flags + ['-nostartfiles', '-Wl,--gc-sections']

# The flags for firmware on either device, stated once: for `pawl`, and through pkg-config for users'
# own builds. Floating point is in software unless the user adds -mfloat-abi=softfp, as gcc would also
# move 64-bit integers through the FPU. A fused multiply-add would round unlike the simulator.
device_code_flags = cortex_m_flags + ['-g', '-O2', '-ffp-contract=off']
device_flags = device_code_flags + ['-DPAWL_CHECKED=1', '-funwind-tables', '-fno-optimize-sibling-calls']
device_link_flags = cortex_m_link_flags + ['-lm']

# A release build's code is made as it is linked: in one piece, as gcc warns when it makes several in turn.
# Naming the FPU does not use it, but lets the library be optimised together with firmware that does.
device_release_flags = device_code_flags + ['-DPAWL_RELEASE', '-flto', '-mfpu=fpv5-sp-d16']
device_release_link_flags = device_link_flags + ['-flto', '-flto-partition=one']
foreach flag : device_code_flags
  device_release_link_flags += flag in device_link_flags ? [] : flag
endforeach

device_checked = {'flags': device_flags, 'link-flags': device_link_flags}
device_release = {'flags': device_release_flags, 'link-flags': device_release_link_flags}

# What each device's entry in `targets` starts from.
device_target = {
  'compiler': ['arm-none-eabi-gcc'],
  'compiler-variable': ['ARM_CC'],
  'gcc-flags': device_flags,
}
device_include_dirs = [source_dir / 'core/include', source_dir / 'core/cortex_m/include']
device_own_dirs = core_own_dirs + [source_dir / 'core/cortex_m']

# Meson builds for one machine at a time, so the host's build calls the cross compiler itself.
arm_gcc = find_program('arm-none-eabi-gcc', required: false)
arm_gcc_lacks = []
if (
  not arm_gcc.found()
  or run_command(arm_gcc, cortex_m_machine_flags, '-E', '-xc', '/dev/null', check: false).returncode() != 0
)
  arm_gcc_lacks += 'arm-none-eabi-gcc with picolibc (Debian: gcc-arm-none-eabi, picolibc-arm-none-eabi)'
else
  arm_compile = generator(
    arm_gcc,
    output: '@BASENAME@.o',
    depfile: '@BASENAME@.d',
    arguments: ['-std=gnu11', '-Wall', '-Wextra', '-Wshadow'] + (get_option('werror') ? ['-Werror'] : []) + [
      '-I' + source_dir / 'core/include',
      '-I' + source_dir / 'core/cortex_m/include',
      '@EXTRA_ARGS@',
      '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@',
    ],
  )
endif
# `ar` alone would keep members of sources that are gone. gcc's own can index objects made with -flto.
arm_archive = ['sh', '-c', 'rm -f "$0" && arm-none-eabi-gcc-ar qcs "$0" "$@"', '@OUTPUT@', '@INPUT@']
