timeline_support = static_library('timeline-support', 'sessions.c', 'stage.c', dependencies: [app_deps, support_dep])

# These need no display, so they also run under the sanitizers.
foreach name : ['layout', 'palette', 'scene', 'search', 'view']
  program = executable(
    'test-' + name,
    'test-' + name + '.c',
    link_with: [timeline_support, random_session],
    dependencies: [app_dep, support_dep],
  )
  test(name, program, suite: 'timeline', kwargs: test_defaults)
endforeach

foreach name : ['find', 'gestures']
  program = executable('test-' + name, 'test-' + name + '.c', link_with: timeline_support, dependencies: gui_harness_dep)
  test(name, program, suite: 'gui', kwargs: test_defaults)
endforeach
