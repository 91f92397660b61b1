if have_cuda
  probe_sources += files(
    'autograd.c',
    'frame-layout.c',
    'graph-nodes.c',
    'kernel-modules.c',
    'native.c',
    'python.c',
    'stacks.c',
  )
endif
