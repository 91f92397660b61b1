if have_gui
  benchmark('window', executable('benchmark-window', 'trial.c', 'window.c', dependencies: gui_harness_dep), timeout: 3600)
endif
