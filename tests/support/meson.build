support_dep = declare_dependency(
  link_with: static_library('support', files('process.c', 'scratch.c'), include_directories: '..', dependencies: session_dep),
  include_directories: '..',
  dependencies: session_dep,
)
