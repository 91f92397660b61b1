/* The section .nv_fatbin is a row of containers, one for each compiled file. A container is a row of entries,
 * each a cubin or PTX for one architecture. NVIDIA does not document them; this is what nvcc 12 and 13 write.
 */
#include "code/fatbin.h"

#include "code/elf-section.h"
#include "code/lines.h"

#include <fcntl.h>
#include <lz4.h>
#include <unistd.h>
#include <zstd.h>

#define CONTAINER_MAGIC 0xba55ed50U
#define KIND_PTX 1
#define FLAG_LZ4 0x2000
#define FLAG_ZSTD 0x8000

typedef struct {
  uint32_t magic;
  uint16_t version, header_size;
  uint64_t size;
} Container;

typedef struct {
  uint16_t kind, version;
  uint32_t header_size;
  uint64_t size;
  uint32_t packed_size;
  uint32_t other[5];
  uint64_t flags;
  uint64_t reserved;
  uint64_t unpacked_size;
} Entry;

static GBytes *unpack(const Entry *entry, const char *payload) {
  if ((entry->flags & (FLAG_LZ4 | FLAG_ZSTD)) == 0)
    return g_bytes_new(payload, strnlen(payload, entry->size));
  if (entry->packed_size > MIN(entry->size, WPL_MAX_SOURCE_BYTES) || entry->unpacked_size == 0 ||
      entry->unpacked_size > WPL_MAX_SOURCE_BYTES)
    return NULL;
  g_autofree char *text = g_malloc(entry->unpacked_size);
  size_t size =
      (entry->flags & FLAG_ZSTD) != 0
          ? ZSTD_decompress(text, entry->unpacked_size, payload, entry->packed_size)
          : (size_t)LZ4_decompress_safe(payload, text, (int)entry->packed_size, (int)entry->unpacked_size);
  if (size > entry->unpacked_size) /* which is how both report an error */
    return NULL;
  size = strnlen(text, size);
  return g_bytes_new_take(g_steal_pointer(&text), size);
}

/* The last PTX in a container is the one for the newest architecture. */
static GBytes *ptx_of_container(const char *at, size_t left) {
  Entry entry, chosen = {0};
  const char *payload = NULL;
  while (left >= sizeof entry) {
    memcpy(&entry, at, sizeof entry);
    if (entry.header_size < sizeof entry || entry.header_size > left || entry.size > left - entry.header_size)
      break;
    if (entry.kind == KIND_PTX) {
      chosen = entry;
      payload = at + entry.header_size;
    }
    at += entry.header_size + entry.size;
    left -= entry.header_size + entry.size;
  }
  return payload != NULL ? unpack(&chosen, payload) : NULL;
}

static void each_in_section(const char *at, size_t left, gboolean (*take)(GBytes *, gpointer),
                            gpointer user_data) {
  Container container;
  while (left >= sizeof container) {
    memcpy(&container, at, sizeof container);
    size_t step = sizeof(uint64_t); /* over padding */
    if (container.magic == CONTAINER_MAGIC && container.size <= left - sizeof container) {
      g_autoptr(GBytes) ptx = ptx_of_container(at + sizeof container, container.size);
      if (ptx != NULL && !take(ptx, user_data))
        return;
      step = sizeof container + container.size;
    }
    at += step;
    left -= step;
  }
}

void wpl_fatbin_each_ptx(const char *path, gboolean (*take)(GBytes *ptx, gpointer user_data),
                         gpointer user_data) {
  int file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
  if (file < 0)
    return;
  elf_version(EV_CURRENT);
  Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
  /* The second is what separate compilation leaves. */
  static const char *const sections[] = {".nv_fatbin", "__nv_relfatbin"};
  for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
    const Elf_Data *data = wpl_elf_section(elf, sections[i]);
    if (data != NULL)
      each_in_section(data->d_buf, data->d_size, take, user_data);
  }
  elf_end(elf);
  close(file);
}
