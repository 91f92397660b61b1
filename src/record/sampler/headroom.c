#include "record/sampler/headroom.h"

#include <stdint.h>

#define LEAST_FREE_BYTES (INT64_C(2) << 30)

/* The number that follows `key` in a file; 0 or less if there is none, as for "max". */
static int64_t read_number(const char *folder, const char *name, const char *key) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  g_autofree char *text = NULL;
  const char *found = g_file_get_contents(path, &text, NULL, NULL) ? strstr(text, key) : NULL;
  return found != NULL ? g_ascii_strtoll(found + strlen(key), NULL, 10) : 0;
}

/* The names are those of versions 2 and 1. */
static gboolean is_tight(const char *group) {
  static const char *const names[][3] = {
      {"cpu.max", "memory.max", "memory.current"},
      {"cpu.cfs_quota_us", "memory.limit_in_bytes", "memory.usage_in_bytes"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
    int64_t limit = read_number(group, names[i][1], "");
    if (read_number(group, names[i][0], "") > 0 ||
        (limit > 0 && limit - LEAST_FREE_BYTES < read_number(group, names[i][2], "")))
      return TRUE;
  }
  return FALSE;
}

gboolean wpl_has_headroom(const char *root) {
  if (read_number(root, "proc/meminfo", "MemAvailable:") < LEAST_FREE_BYTES / 1024)
    return FALSE;
  g_autofree char *list = g_build_filename(root, "proc/self/cgroup", NULL);
  g_autofree char *text = NULL;
  g_file_get_contents(list, &text, NULL, NULL);
  g_auto(GStrv) lines = g_strsplit(text ?: "", "\n", -1);
  for (char **line = lines; *line != NULL; line++) {
    /* "NUMBER:CONTROLLERS:/PATH". The limits of the groups above it hold too. */
    g_auto(GStrv) fields = g_strsplit(*line, ":", 3);
    for (char *end = g_strv_length(fields) == 3 ? strchr(fields[2], '\0') : NULL; end != NULL;
         end = strrchr(fields[2], '/')) {
      *end = '\0';
      g_autofree char *group = g_build_filename(root, "sys/fs/cgroup", fields[1], fields[2], NULL);
      if (is_tight(group))
        return FALSE;
    }
  }
  return TRUE;
}
