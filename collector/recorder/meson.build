# The window needs only this part.
record_status_dep = declare_dependency(
  link_with: static_library('record-status', 'status.c', dependencies: base_dep),
  dependencies: base_dep,
)
