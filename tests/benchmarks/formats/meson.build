import_arguments = [files('import.py'), warpline]
if have_cuda
  import_arguments += executable('ranges', 'ranges.c', dependencies: [cuda_headers_dep, dependency('dl')])
endif
benchmark('import', find_program('python3'), args: import_arguments, suite: 'formats', timeout: 1800)
