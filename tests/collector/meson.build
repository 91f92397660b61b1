recorded_dep = declare_dependency(
  link_with: static_library('recorded', 'recorded.c', dependencies: support_dep),
  dependencies: support_dep,
)
