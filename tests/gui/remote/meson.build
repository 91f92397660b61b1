test(
  'remote-dialog',
  executable('test-remote-dialog', 'test-remote-dialog.c', link_with: window_support, dependencies: [gui_harness_dep, server_dep]),
  suite: 'gui',
  kwargs: test_defaults + {'depends': programs + remote_helpers},
)
