# Tests name this folder in LOCPATH, so the machine needs no German locale of its own.
german_locale = []
localedef = find_program('localedef', required: false)
if localedef.found() and fs.exists('/usr/share/i18n/locales/de_DE')
  german_locale = custom_target(output: 'de_DE.UTF-8', command: [localedef, '-i', 'de_DE', '-f', 'UTF-8', '@OUTPUT@'])
endif

test(
  'translation',
  find_program('python3'),
  args: ['-B', files('test_translation.py')],
  suite: 'i18n',
  kwargs: test_defaults + {
    'depends': [programs, german_locale],
    'env': test_env + {'PYTHONPATH': meson.current_source_dir() / '../packaging'},
  },
)

test(
  'stored-text',
  executable('test-stored-text', 'test-stored-text.c', dependencies: [code_dep, support_dep]),
  suite: 'i18n',
  kwargs: test_defaults + {
    'depends': [translations, german_locale],
    'env': test_env + {'LOCPATH': meson.current_build_dir(), 'LC_ALL': 'de_DE.UTF-8', 'LANGUAGE': 'de'},
  },
)
