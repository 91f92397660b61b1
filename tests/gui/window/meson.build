window_support = static_library('window-support', 'support.c', dependencies: [app_deps, support_dep])

# These need no display.
foreach name : ['event-page', 'invocation', 'model', 'wording']
  program = executable('test-' + name, 'test-' + name + '.c', link_with: window_support, dependencies: gui_harness_dep)
  test(name, program, suite: 'window', kwargs: test_defaults)
endforeach

steps = []
if have_cuda and cc.has_header('nvtx3/nvToolsExt.h', args: cuda_include_args)
  steps = executable('steps', 'steps.c', dependencies: [cuda_headers_dep, dependency('dl')])
endif

foreach name : ['compare', 'export', 'opening', 'panes', 'questions', 'record', 'samples', 'tables', 'wayland']
  program = executable('test-' + name, 'test-' + name + '.c', link_with: window_support, dependencies: gui_harness_dep)
  test(name, program, suite: 'gui', kwargs: test_defaults + {'depends': [programs, steps]})
endforeach

executable('screenshots', 'screenshots.c', link_with: window_support, dependencies: gui_harness_dep)
