cortex_m_include = include_directories('include')
cortex_m_sources = files('nvic.c', 'startup.c')
cortex_m_harness_sources = files('backtrace.c', 'faults.c')
cortex_m_script = meson.current_source_dir() / 'sections.ld'

cortex_m_machine_flags = ['-mcpu=cortex-m33', '-mthumb', '-mfloat-abi=soft', '--specs=picolibc.specs']
cortex_m_flags = cortex_m_machine_flags + ['-ffunction-sections', '-fdata-sections']
cortex_m_link_flags = cortex_m_machine_flags + ['-nostartfiles', '-Wl,--gc-sections']
