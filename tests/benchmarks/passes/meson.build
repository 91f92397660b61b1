if have_nvcc
  benchmark(
    'kernel-metrics',
    find_program('python3'),
    args: [files('against-ncu.py'), warpline, gpu_programs['counters']],
    depends: programs,
    timeout: 600,
  )
endif
