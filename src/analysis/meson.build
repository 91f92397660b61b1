analysis_dep = declare_dependency(
  link_with: static_library(
    'analysis',
    files(
      'call-tree.c',
      'change.c',
      'comparison.c',
      'focus.c',
      'histogram.c',
      'kernel.c',
      'line-times.c',
      'pairing.c',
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
