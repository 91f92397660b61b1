benchmark(
  'recording-cost',
  find_program('recording-cost.py'),
  args: ['--warpline', warpline.full_path(), '--programs', meson.project_build_root() / 'tests/gpu'],
  depends: programs + gpu_files,
  suite: 'collector',
  timeout: 1800,
)
