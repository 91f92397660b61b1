# Compiled into Warpline's own data folder, where the window looks for it.
compiled_schemas = custom_target(
  input: app_id + '.gschema.xml',
  output: 'gschemas.compiled',
  command: [find_program('glib-compile-schemas'), '--strict', '--targetdir=@OUTDIR@', '@CURRENT_SOURCE_DIR@'],
  install: true,
  install_dir: data_dir / 'schemas',
)
