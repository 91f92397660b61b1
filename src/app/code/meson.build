code_pane_sources = [
  files(
    'bands.c',
    'code-column.c',
    'code-pane.c',
    'code-sheet.c',
    'code-view.c',
    'editor.c',
    'line-events.c',
    'listing.c',
    'menus.c',
    'notices.c',
    'partners.c',
    'scroller.c',
    'time-gutter.c',
    'wrapping.c',
  ),
  gnome.compile_resources(
    'code-resources',
    meson.project_source_root() / 'ui/code/code.gresource.xml',
    source_dir: meson.project_source_root() / 'ui/code',
    c_name: 'wpl_code',
  ),
]
