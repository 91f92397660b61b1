find_ui_dir = meson.project_source_root() / 'ui/find'
find_sources = [
  files('filter-popover.c', 'find-bar.c', 'search.c'),
  gnome.compile_resources('find-resources', find_ui_dir / 'find.gresource.xml', source_dir: find_ui_dir, c_name: 'wpl_find'),
]
