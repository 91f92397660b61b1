remote_deps = [recorder_dep, formats_dep]
remote_dep = declare_dependency(
  link_with: static_library('remote', files('adopt.c', 'host.c', 'remote.c', 'run.c', 'ssh.c'), dependencies: remote_deps),
  dependencies: remote_deps,
)
