analysis_dep = declare_dependency(
  link_with: static_library(
    'analysis',
    files(
      'call-tree.c',
      'focus.c',
      'histogram.c',
      'kernel.c',
      'line-times.c',
      'runs.c',
      'scope-times.c',
      'statistics.c',
      'summary.c',
      'timing.c',
      'totals.c',
      'walk.c',
    ),
    dependencies: [session_dep, code_dep, cuda_headers_dep],
  ),
  dependencies: [session_dep, code_dep],
)
