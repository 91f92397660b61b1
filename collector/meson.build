subdir('recorder')
