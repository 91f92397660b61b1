support_dep = declare_dependency(
  link_with: static_library(
    'support',
    files('lifelike.c', 'open.c', 'process.c', 'scratch.c', 'sketch.c', 'warnings.c'),
    include_directories: '..',
    dependencies: session_dep,
  ),
  include_directories: '..',
  dependencies: session_dep,
)
