session_deps = [base_dep, sqlite_dep, zlib_dep]
session_dep = declare_dependency(dependencies: session_deps)
