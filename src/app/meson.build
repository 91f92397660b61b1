if not have_gui
  subdir_done()
endif

gnome = import('gnome')

app_sources = files('job.c', 'model.c')

foreach part : [['timeline', 'timeline_sources'], ['find', 'find_sources'], ['code', 'code_pane_sources']]
  if fs.exists(part[0] / 'meson.build')
    subdir(part[0])
    app_sources += get_variable(part[1])
  endif
endforeach

# Nothing newer than Debian 12 may be used, and nothing that was fine there is warned about.
app_version_args = [
  '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8',
  '-DGDK_VERSION_MAX_ALLOWED=GDK_VERSION_4_8',
  '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2',
  '-DADW_VERSION_MAX_ALLOWED=ADW_VERSION_1_2',
  '-DGTK_SOURCE_VERSION_MIN_REQUIRED=GTK_SOURCE_VERSION_5_6',
  '-DGTK_SOURCE_VERSION_MAX_ALLOWED=GTK_SOURCE_VERSION_5_6',
]
app_deps = [declare_dependency(compile_args: app_version_args), session_dep, gui_deps]
foreach layer : ['code_dep', 'analysis_dep', 'diagnostics_dep', 'formats_dep', 'report_dep']
  app_deps += get_variable(layer, [])
endforeach

# Linked whole, since nothing refers to the resources by name.
app_dep = declare_dependency(link_whole: static_library('app', app_sources, dependencies: app_deps), dependencies: app_deps)
