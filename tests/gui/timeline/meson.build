timeline_support = static_library(
  'timeline-support',
  'stage.c',
  link_with: scene_sessions,
  dependencies: [app_deps, support_dep],
)

# This needs no display, so it also runs under the sanitizers.
program = executable(
  'test-search',
  'test-search.c',
  link_with: [scene_sessions, random_session],
  dependencies: [app_dep, support_dep],
)
test('search', program, suite: 'timeline', kwargs: test_defaults)

foreach name : ['find', 'gestures']
  program = executable('test-' + name, 'test-' + name + '.c', link_with: [timeline_support, window_support], dependencies: gui_harness_dep)
  test(name, program, suite: 'gui', kwargs: test_defaults)
endforeach
