# Samples are copied so that the programs find them from the build folder too.
samples = []
foreach name : ['fog_serial', 'fog_atomic', 'window_local', 'window_loop', 'window_single']
  if fs.exists('samples' / name + '.warpline')
    samples += name + '.warpline'
  endif
endforeach
subdir('samples')
if have_gui
  subdir('schemas')
endif

install_subdir('examples', install_dir: data_dir, exclude_files: ['meson.build', 'fog/meson.build', 'sliding_window/meson.build'])
