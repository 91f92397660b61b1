#include "record/spool/reader.h"

#include "base/compare.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#define TERMINATE(text) ((text)[sizeof(text) - 1] = '\0')

WplSpoolFile *wpl_spool_file_open(const char *path) {
  g_autoptr(WplSpoolFile) file = g_new0(WplSpoolFile, 1);
  struct stat status;
  file->fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
  if (file->fd < 0 || fstat(file->fd, &status) != 0 || !S_ISREG(status.st_mode) ||
      pread(file->fd, &file->process, sizeof file->process, 0) != sizeof file->process ||
      file->process.magic != WPL_SPOOL_MAGIC)
    return NULL;
  file->size = status.st_size;
  file->is_alive = flock(file->fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  /* A parser that another thread forks would inherit the lock, and the next look would take it for alive. */
  flock(file->fd, LOCK_UN);
  TERMINATE(file->process.name);
  TERMINATE(file->process.rank);
  TERMINATE(file->process.executable);
  return g_steal_pointer(&file);
}

void wpl_spool_file_free(WplSpoolFile *file) {
  if (file->fd >= 0)
    close(file->fd);
  g_free(file);
}

#define BEFORE_FIRST_CHUNK ((WplSpoolPlace){.header.size = WPL_SPOOL_UNIT})

/* Space that was claimed just before the process died is all zeros, which is no damage. */
static gboolean next_chunk(WplSpoolFile *file, WplSpoolPlace *place) {
  WplSpoolChunk *header = &place->header;
  for (place->offset += header->size; place->offset < file->size; place->offset += WPL_SPOOL_UNIT) {
    off_t data = lseek(file->fd, place->offset, SEEK_DATA);
    if (data < 0 && errno == ENXIO)
      return FALSE;
    place->offset = MAX(place->offset, data - data % WPL_SPOOL_UNIT);
    if (pread(file->fd, header, sizeof *header, place->offset) != sizeof *header) {
      file->is_damaged = TRUE;
      return FALSE;
    }
    if (header->magic == WPL_SPOOL_CHUNK_MAGIC && header->size > 0 && header->size <= WPL_SPOOL_MAX_CHUNK &&
        header->size % WPL_SPOOL_UNIT == 0)
      return TRUE;
    file->is_damaged |= header->magic != 0;
  }
  return FALSE;
}

/* Returns the end of what was read. */
static const char *read_body(WplSpoolFile *file, const WplSpoolPlace *place, char *body) {
  ssize_t wanted = place->header.size - sizeof place->header;
  ssize_t got = pread(file->fd, body, wanted, place->offset + sizeof place->header);
  file->is_damaged |= got != wanted;
  return body + (MAX(got, 0) & ~7);
}

int64_t wpl_spool_file_count_events(WplSpoolFile *file) {
  int64_t events = 0;
  for (WplSpoolPlace place = BEFORE_FIRST_CHUNK; next_chunk(file, &place);)
    events += place.header.n_events;
  return events;
}

void wpl_spool_file_release_space(const char *path) {
  g_autoptr(WplSpoolFile) file = wpl_spool_file_open(path);
  int fd = file != NULL && file->is_alive ? open(path, O_WRONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK) : -1;
  if (fd < 0)
    return;
  for (WplSpoolPlace place = BEFORE_FIRST_CHUNK; next_chunk(file, &place);)
    if (place.header.left_at != 0 || place.header.contents == WPL_SPOOL_FREE)
      fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, place.offset, place.header.size);
  close(fd);
}

static int compare_places(gconstpointer a, gconstpointer b) {
  return WPL_COMPARE(((const WplSpoolPlace *)a)->header.number, ((const WplSpoolPlace *)b)->header.number);
}

GArray *wpl_spool_file_list_chunks(WplSpoolFile *file) {
  GArray *chunks = g_array_new(FALSE, FALSE, sizeof(WplSpoolPlace));
  for (WplSpoolPlace place = BEFORE_FIRST_CHUNK; next_chunk(file, &place);)
    if (place.header.contents != WPL_SPOOL_FREE)
      g_array_append_val(chunks, place);
  g_array_sort(chunks, compare_places);
  return chunks;
}

void wpl_spool_chunk_read_definitions(WplSpoolFile *file, const WplSpoolPlace *place,
                                      WplDefinitions *definitions) {
  if (place->header.contents == WPL_SPOOL_RECORDS)
    return;
  g_autofree char *body = g_malloc(place->header.size);
  const char *end = read_body(file, place, body);
  for (const char *next = body; next < end;) {
    const WplSpoolDefinition *definition = (const WplSpoolDefinition *)next;
    size_t size = sizeof *definition + definition->size;
    if (definition->id == 0)
      break;
    if (size >= (size_t)(end - next)) {
      file->is_damaged = TRUE;
      break;
    }
    wpl_definitions_add(definitions, definition);
    next += (size + 8) & ~(size_t)7;
  }
}

void wpl_spool_file_read_definitions(WplSpoolFile *file, WplDefinitions *definitions) {
  for (WplSpoolPlace place = BEFORE_FIRST_CHUNK; next_chunk(file, &place);)
    wpl_spool_chunk_read_definitions(file, &place, definitions);
}

void wpl_spool_chunk_read_records(WplSpoolFile *file, const WplSpoolPlace *place, WplSpoolRecordFunc visit,
                                  gpointer user_data) {
  if (place->header.contents != WPL_SPOOL_RECORDS)
    return;
  g_autofree char *body = g_malloc(place->header.size);
  g_autofree WplSpoolRecord *padded = g_malloc0(WPL_SPOOL_MAX_RECORD);
  const char *end = read_body(file, place, body);
  for (const char *next = body; next < end;) {
    const WplSpoolRecord *record = (const WplSpoolRecord *)next;
    size_t size = record->words * sizeof *record;
    if (size == 0 || size > (size_t)(end - next)) {
      file->is_damaged |= size != 0 || record->type != 0;
      break;
    }
    /* Most records are a head alone. */
    *padded = *record;
    if (size > sizeof *record)
      memcpy(padded, record, size);
    visit(padded, user_data);
    if (size > sizeof *record)
      memset(padded, 0, size);
    next += size;
  }
}

gboolean wpl_spool_file_read_records(WplSpoolFile *file, const WplSpoolVisitor *visitor, gpointer user_data) {
  g_autoptr(GArray) chunks = wpl_spool_file_list_chunks(file);
  for (guint i = 0; i < chunks->len; i++) {
    const WplSpoolPlace *place = &g_array_index(chunks, WplSpoolPlace, i);
    if (visitor->chunk != NULL && !visitor->chunk(place->header.size, user_data))
      return FALSE;
    wpl_spool_chunk_read_records(file, place, visitor->record, user_data);
  }
  return TRUE;
}
