if have_nvcc
  event_timing = custom_target(
    input: 'event-timing.cu',
    output: 'event-timing',
    command: [nvcc, '-O2', '-arch=sm_75', '-o', '@OUTPUT@', '@INPUT@'],
  )
  benchmark(
    'event-timing',
    find_program('sh'),
    args: [
      '-c',
      '"$2" && "$1" record -f -o "$2.warpline" -- "$2" >/dev/null && "$1" report "$2.warpline"',
      'sh',
      warpline,
      event_timing,
    ],
    depends: programs,
  )
endif
