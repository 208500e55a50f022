# The search knows no CPU and no board: see include/search/subject.h.
search_include = [include_directories('include'), support_include]
search_sources = files(
  'conditions.c',
  'cycles.c',
  'exhaust.c',
  'findings.c',
  'pass.c',
  'replay.c',
  'sample.c',
  'schedule.c',
  'search.c',
  'seen.c',
  'shrink.c',
  'sweep.c',
  'sweep_aim.c',
  'sweep_stretch.c',
  'sweep_window.c',
  'traps.c',
  'trunk.c',
  'widen.c',
  'workers.c',
  'wraps.c',
) + support_sources
