#include "code/stacks.h"

#include "code/names.h"
#include "code/source-paths.h"

#define DEVICE_STUB "__device_stub_"

static gboolean is_device_stub(const WplFrame *frame) {
  return frame->function != NULL && strstr(frame->function, DEVICE_STUB) != NULL;
}

/* "blur" for "__device_stub__ZN7kernels4blurEPf(float*)", and for "__wrapper__device_stub_blur<float>(…)".
 * The demangler is of no use, as it does not know nvcc's lambdas. */
static char *kernel_of_stub(const WplFrame *stub) {
  const char *at = strstr(stub->function, DEVICE_STUB) + strlen(DEVICE_STUB);
  if (!g_str_has_prefix(at, "_Z"))
    return g_strndup(at, strcspn(at, "<("));
  gboolean is_nested = at[2] == 'N';
  at += strlen("_Z") + is_nested;
  char *name = NULL;
  do {
    size_t length = g_ascii_strtoull(at, &name, 10);
    at = name + strnlen(name, length);
  } while (is_nested && g_ascii_isdigit(*at));
  return g_strndup(name, at - name);
}

/* nvcc turns kernel<<<…>>>() into a call of a host function of the kernel's name and line, which calls a
 * stub. The launch is in the caller of the two. */
static gboolean is_kernel_of_stub(const WplFrame *frame, const WplFrame *stub) {
  if (frame->function == NULL)
    return FALSE;
  g_autofree char *identifier = wpl_name_identifier(frame->function);
  g_autofree char *kernel = kernel_of_stub(stub);
  return g_str_equal(identifier, kernel);
}

static gboolean is_cuda_entry(const WplFrame *frame) {
  const char *name = frame->function != NULL ? frame->function : "";
  return g_str_has_prefix(name, "libcudart_static_") || g_str_has_prefix(name, "__cuda") ||
         (g_str_has_prefix(name, "cuda") && g_ascii_isupper(name[4])) ||
         (g_str_has_prefix(name, "cu") && g_ascii_isupper(name[2]));
}

static gboolean has_own_line(const WplFrame *frame) {
  return frame->path != NULL && !wpl_path_is_library(frame->path);
}

WplId wpl_link_stack(WplWriter *writer, const GPtrArray *frames) {
  g_autoptr(GPtrArray) kept = g_ptr_array_new();
  for (guint i = 0; i < frames->len; i++) {
    const WplFrame *frame = frames->pdata[i];
    if (is_device_stub(frame)) {
      g_ptr_array_set_size(kept, 0);
      i += i + 1 < frames->len && is_kernel_of_stub(frames->pdata[i + 1], frame);
      continue;
    }
    if (has_own_line(frame) || (frame->function != NULL && !is_cuda_entry(frame)))
      g_ptr_array_add(kept, (gpointer)frame);
    if (g_strcmp0(frame->function, "main") == 0)
      break;
  }

  guint innermost = 0;
  while (innermost < kept->len && !has_own_line(kept->pdata[innermost]))
    innermost++;
  innermost = innermost < kept->len ? innermost : 0;
  WplId site = 0;
  for (guint i = kept->len; i-- > innermost;) {
    const WplFrame *frame = kept->pdata[i];
    WplSite row = {.function = frame->function, .caller = site};
    if (has_own_line(frame)) {
      row.source = wpl_writer_add(writer, WPL_TABLE_SOURCES, &(WplSource){.path = frame->path});
      row.line = row.last_line = frame->line;
    }
    site = wpl_writer_add(writer, WPL_TABLE_SITES, &row);
  }
  return site;
}
