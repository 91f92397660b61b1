code_support = static_library('code-support', 'support.c', dependencies: [app_deps, support_dep])

foreach name : ['code-pane', 'kernel-code', 'python-code', 'walk']
  test(
    name,
    executable('test-' + name, 'test-' + name + '.c', link_with: [code_support, window_support], dependencies: gui_harness_dep),
    suite: 'gui',
    kwargs: test_defaults,
  )
endforeach
