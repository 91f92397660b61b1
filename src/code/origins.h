/* Where each line of a generated file came from, read from the marks that generators leave in it: the tags of
 * MATLAB Coder, GPU Coder, Simulink Coder, Cython and TorchInductor, #line, and PTX's .file and .loc. */
#pragma once

#include "code/lines.h"

/* Some generators name things that have no file: a Simulink block, a PyTorch operator. Each of those is a
 * line of a made-up file of this name, whose text is wpl_origins_notes. */
#define WPL_ORIGIN_NOTES ""

/* How far a chain of generators is followed. */
#define WPL_MAX_ORIGIN_STEPS 8

typedef struct {
  const char *file; /* as the generator names it, often with no folder; equal names are the same pointer */
  uint32_t line;    /* 0, and `file` NULL, for a line that came from nowhere */
} WplOrigin;

typedef struct WplOrigins WplOrigins;

/* O(bytes). `path` tells the language. */
WplOrigins *wpl_origins_new(const WplLines *lines, const char *path);
void wpl_origins_free(WplOrigins *origins);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WplOrigins, wpl_origins_free)

/* O(1). */
WplOrigin wpl_origins_at(const WplOrigins *origins, uint32_t line);
/* The files that lines came from, ending in NULL. */
const char *const *wpl_origins_files(const WplOrigins *origins);
/* The full path of `file`, where the generated code holds it, as a MEX build's does; else NULL. */
const char *wpl_origins_full_path(const WplOrigins *origins, const char *file);

GBytes *wpl_origins_notes(const WplOrigins *origins);
/* What the notes are, translated: "Simulink blocks". */
const char *wpl_origins_notes_title(const WplOrigins *origins);

/* MATLAB Coder wrote this file with its source comments switched off. */
gboolean wpl_origins_are_switched_off(const WplOrigins *origins);

/* Whether the file is one of TorchInductor's kernels, whose operators are named in another file. */
gboolean wpl_origins_need_wrapper(const WplOrigins *origins);
/* Takes the operators from the comment that a wrapper has above the kernel. */
void wpl_origins_take_operators(WplOrigins *origins, const WplLines *lines, const char *comment);
