#include "record/sampler/python-loops.h"

#include "code/parser-process.h"

#define LIMIT_S 20

/* Prints "FILE FIRST LAST" for each loop. A comprehension counts where its lines hold little else. */
static const char script[] =
    "import ast, sys\n"
    "comprehensions = (ast.ListComp, ast.SetComp, ast.DictComp)\n"
    "for number, path in enumerate(sys.argv[1:]):\n"
    "    try:\n"
    "        with open(path, 'rb') as file:\n"
    "            tree = ast.parse(file.read())\n"
    "    except (OSError, SyntaxError, ValueError, RecursionError, MemoryError):\n"
    "        continue\n"
    "    loops = []\n"
    "    for node in ast.walk(tree):\n"
    "        if isinstance(node, (ast.For, ast.AsyncFor, ast.While)):\n"
    "            loops.append((node.lineno, -node.body[-1].end_lineno))\n"
    "        elif isinstance(node, ast.stmt) and isinstance(getattr(node, 'value', 0), comprehensions):\n"
    "            loops.append((node.value.lineno, -node.value.end_lineno))\n"
    "    for first, last in sorted(set(loops)):\n"
    "        print(number, first, -last)\n";

static char *run_script(const char *interpreter, const GPtrArray *paths, GCancellable *cancellable) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  /* Isolated and without site, so that nothing of the user's is imported. */
  g_strv_builder_add_many(builder, interpreter, "-I", "-S", "-B", "-c", script, NULL);
  for (guint i = 0; i < paths->len; i++)
    g_strv_builder_add(builder, paths->pdata[i]);
  g_auto(GStrv) argv = g_strv_builder_end(builder);
  char *text = NULL;
  wpl_run_parser((const char *const *)argv, WPL_PARSER_NORMAL, LIMIT_S, cancellable, &text);
  return text;
}

GPtrArray *wpl_python_loops(const char *interpreter, const GPtrArray *paths, GCancellable *cancellable) {
  g_autofree char *text = run_script(interpreter, paths, cancellable);
  if (text == NULL)
    return NULL;
  GPtrArray *files = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
  for (guint i = 0; i < paths->len; i++)
    g_ptr_array_add(files, g_array_new(FALSE, FALSE, sizeof(WplSite)));
  for (char *at = text;;) {
    guint64 number = g_ascii_strtoull(at, &at, 10);
    WplSite loop = {.line = g_ascii_strtoull(at, &at, 10)};
    loop.last_line = g_ascii_strtoull(at, &at, 10);
    if (number >= files->len || loop.last_line == 0)
      return files;
    g_array_append_val(files->pdata[number], loop);
  }
}
