desktop_files = []
foreach suffix, folder : {'.desktop': 'applications', '.metainfo.xml': 'metainfo', '.xml': 'mime/packages'}
  desktop_files += import('i18n').merge_file(
    input: app_id + suffix + '.in',
    output: app_id + suffix,
    type: suffix == '.desktop' ? 'desktop' : 'xml',
    po_dir: meson.project_source_root() / 'po',
    install: true,
    install_dir: get_option('datadir') / folder,
  )
endforeach

foreach suffix, folder : {'.svg': 'scalable', '-symbolic.svg': 'symbolic'}
  install_data(
    meson.project_source_root() / 'ui/icons' / app_id + suffix,
    install_dir: get_option('datadir') / 'icons/hicolor' / folder / 'apps',
  )
endforeach

# A machine that lacks one of these tools has no desktop to read its cache. With DESTDIR none is run.
import('gnome').post_install(
  gtk_update_icon_cache: find_program('gtk4-update-icon-cache', 'gtk-update-icon-cache', required: false).found(),
  update_desktop_database: find_program('update-desktop-database', required: false).found(),
  update_mime_database: find_program('update-mime-database', required: false).found(),
)
