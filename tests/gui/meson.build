if not have_gui
  subdir_done()
endif

harness_deps = [app_dep, support_dep, dependency('x11')]
gui_harness_dep = declare_dependency(
  link_with: static_library(
    'harness',
    files('harness.c', 'harness-find.c', 'harness-input.c', 'harness-window.c'),
    dependencies: [app_deps, support_dep],
  ),
  dependencies: harness_deps,
)

subdir('window')
subdir('timeline')
subdir('code')
subdir('ranks')
subdir('access')
subdir('remote')
