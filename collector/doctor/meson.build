doctor_deps = [base_dep, dependency('dl')]
doctor_dep = declare_dependency(
  link_with: static_library(
    'doctor',
    files('../probe/cupti-search.c', 'doctor.c'),
    c_args: toolkit_define,
    dependencies: [doctor_deps, cuda_headers_dep],
  ),
  dependencies: doctor_deps,
)
