# The search knows no CPU and no board: see include/search/subject.h.
search_include = [include_directories('include'), support_include]
search_sources = files(
  'exhaust.c',
  'findings.c',
  'pass.c',
  'replay.c',
  'sample.c',
  'schedule.c',
  'search.c',
  'seen.c',
  'shrink.c',
  'traps.c',
  'trunk.c',
  'workers.c',
) + support_sources
