fuzz_deps = [traces_dep, recorder_dep]
fuzz_targets = static_library(
  'fuzz-targets',
  files('edits.c', 'exercise.c', 'spool.c', 'targets.c'),
  dependencies: fuzz_deps,
)
test(
  'damage',
  executable('test-damage', 'test-damage.c', link_with: fuzz_targets, dependencies: fuzz_deps),
  suite: 'fuzz',
  kwargs: test_defaults,
)

# The script `run` sets up such a build.
if '-fsanitize=fuzzer-no-link' in get_option('c_args')
  executable('fuzzer', 'fuzzer.c', link_args: '-fsanitize=fuzzer', link_with: fuzz_targets, dependencies: fuzz_deps)
endif
