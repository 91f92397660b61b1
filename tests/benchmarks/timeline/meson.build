if have_gui
  program = executable('benchmark-window', 'trial.c', 'window.c', dependencies: gui_harness_dep)
  benchmark('window', program, env: test_env, depends: programs, timeout: 3600)
endif
