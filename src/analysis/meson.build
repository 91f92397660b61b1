analysis_dep = declare_dependency(
  link_with: static_library(
    'analysis',
    files(
      'focus.c',
    ),
    dependencies: [session_dep, cuda_headers_dep],
  ),
  dependencies: session_dep,
)
