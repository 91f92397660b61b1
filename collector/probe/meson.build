probe_sources = files('checked-read.c', 'definitions.c', 'entry.c', 'imports.c', 'records.c', 'spool-file.c')
if have_cuda
  probe_sources += files(
    'cubins.c',
    'cupti-activities.c',
    'cupti-buffers.c',
    'cupti-call-log.c',
    'cupti-calls.c',
    'cupti-clients.c',
    'cupti-control.c',
    'cupti-endings.c',
    'cupti-flusher.c',
    'cupti-graph-switch.c',
    'cupti-graphs.c',
    'cupti-handover.c',
    'cupti-library.c',
    'cupti-polling.c',
    'cupti-records.c',
    'cupti-search.c',
    'cupti-session.c',
    'cupti-streams.c',
    'module-image.c',
  )
else
  probe_sources += files('no-cupti.c')
endif
if have_counters
  foreach part : ['counters', 'gpu-metrics', 'instruction-counts', 'kernel-profile', 'line-profile', 'range-profiler']
    probe_sources += files('counters' / part + '.c')
  endforeach
endif

# It defines open and open64 alike, so the headers must not rename or wrap them.
output_watch_dep = declare_dependency(
  sources: files('counters/output-watch.c'),
  compile_args: ['-U_FILE_OFFSET_BITS', '-U_FORTIFY_SOURCE'],
  include_directories: project_includes,
  dependencies: dependency('dl'),
)

subdir('marks')
subdir('stacks')
subdir('sampler')

# Threads and handlers of the probe outlive any dlclose. Link-time optimization inlines the record path.
probe_dep = declare_dependency(
  sources: probe_sources,
  include_directories: [project_includes, include_directories('../include', 'counters/compat')],
  compile_args: ['-fvisibility=hidden', '-flto', '-fno-plt', '-ftls-model=initial-exec', toolkit_define],
  link_args: ['-flto', '-Wl,-z,nodelete'],
  dependencies: [cuda_headers_dep, dependency('threads'), dependency('dl')],
)
