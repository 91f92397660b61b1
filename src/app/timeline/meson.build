timeline_sources = files('palette.c')
