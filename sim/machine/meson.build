# The machine and the search, as a library. A board makes a program of it.

unicorn = dependency('unicorn', version: '>= 2.0.1', required: false)
machine_lacks = arm_gcc_lacks + (unicorn.found() ? [] : ['Unicorn 2 (Debian: libunicorn-dev)'])
if not unicorn.found()
  subdir_done()
endif

# A search is as fast in any build type. With sanitizers it is slow anyway, and slow to optimise.
machine_options = ['optimization=2', 'b_lto=' + (cc.get_id() == 'gcc').to_string()]
machine_options = get_option('b_sanitize') == 'none' ? machine_options : []
machine_basics = declare_dependency(
  # Unicorn has functions of the same names, which those here must not replace.
  compile_args: ['-D_GNU_SOURCE', '-DPAWL_CHECKED=1', '-fvisibility=hidden'],
  include_directories: [core_include, search_include, layout_include, include_directories('include')],
  dependencies: [dependency('glib-2.0'), unicorn, dependency('libdw'), dependency('libelf'), cc.find_library('dl')],
)

machine = declare_dependency(
  link_with: static_library(
    'pawl-machine',
    layout_sources,
    search_sources,
    player_sources,
    'access.c',
    'allocator.c',
    'atomicity.c',
    'backtrace.c',
    'busy.c',
    'calls.c',
    'carries.c',
    'census.c',
    'commute.c',
    'conflicts.c',
    'coverage.c',
    'cpu.c',
    'cycles.c',
    'dead_ends.c',
    'declared.c',
    'delays.c',
    'endless.c',
    'engine.c',
    'exceptions.c',
    'failures.c',
    'flash_pages.c',
    'floors.c',
    'foreign.c',
    'foreign_hangs.c',
    'freertos.c',
    'gdb.c',
    'handover.c',
    'hangs.c',
    'heap.c',
    'idle.c',
    'image.c',
    'instruction.c',
    'kernel.c',
    'latecomers.c',
    'link.c',
    'loops.c',
    'machine.c',
    'main.c',
    'memory.c',
    'modelled.c',
    'models.c',
    'moves.c',
    'mpu.c',
    'nvic.c',
    'origins.c',
    'pace.c',
    'part_guard.c',
    'parts.c',
    'peripherals.c',
    'play.c',
    'polling.c',
    'registers.c',
    'restart.c',
    'rests.c',
    'rotation.c',
    'semihosting.c',
    'special.c',
    'stamps.c',
    'state.c',
    'stimuli.c',
    'story.c',
    'subject.c',
    'symbols.c',
    'systick.c',
    'tasks.c',
    'thumb.c',
    'ticks.c',
    'timeless.c',
    'timers.c',
    'trial.c',
    'uptime.c',
    'usage.c',
    'wear.c', 'words.c',
    dependencies: machine_basics,
    implicit_include_directories: false,
    pic: false,
    override_options: machine_options,
  ),
  dependencies: machine_basics,
)

# How `pawl` has such a program wait for gdb, and take a job. {fd} is a descriptor.
machine_target = {'debugger-flags': ['--gdb', '{fd}'], 'job-flags': ['--job', '{fd}']}

# A search also builds firmware like this, where every access of the source is made, in its place.
# Its frames are far larger, so its stacks are too.
unoptimised_flags = ['-O0', '-DPAWL_ROOMY_STACKS']
