/* Links the sites in a session that is being written to their code. Call these in this order, just before
 * wpl_writer_finish. Nothing here fails: what cannot be found stays unlinked. */
#pragma once

#include "code/cubin.h"
#include "session/writer.h"

/* Gives the kernel labels that have no site the lines and PTX of their function in `cubin`, by name. */
void wpl_link_kernels(WplWriter *writer, WplCubin *cubin);

typedef struct {
  const char *directory;          /* the program's working directory; paths under it are stored relative */
  const char *const *source_dirs; /* --source-dir, ending in NULL; may be NULL */
  gboolean store_text;            /* FALSE for --no-sources */
  /* The paths come from a file that someone else may have made. Only files inside `source_dirs` are read. */
  gboolean untrusted;
} WplLinkOptions;

/* Finds each source's file, stores its digest and text, and fills in WplSite.origin for generated lines,
 * adding the sources that they came from. Reads regular files only. Producers just add WplSource{.path}. */
void wpl_link_sources(WplWriter *writer, const WplLinkOptions *options);
