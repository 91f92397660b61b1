/* Tells one build of a program or shared library from another by its first page, which is the same in memory
 * and in the file. The page may hold anything. */
#pragma once

#include <elf.h>
#include <stdint.h>
#include <string.h>

#define WPL_MODULE_HEAD_BYTES 4096

/* 0 if it is no ELF file, or if its segments are listed beyond the page. */
static inline int wpl_module_count_segments(const uint8_t *head) {
  Elf64_Ehdr header;
  memcpy(&header, head, sizeof header);
  return memcmp(head, ELFMAG, SELFMAG) == 0 && header.e_phoff < WPL_MODULE_HEAD_BYTES &&
                 header.e_phoff + header.e_phnum * sizeof(Elf64_Phdr) <= WPL_MODULE_HEAD_BYTES
             ? header.e_phnum
             : 0;
}

static inline Elf64_Phdr wpl_module_segment(const uint8_t *head, int index) {
  Elf64_Ehdr header;
  Elf64_Phdr segment;
  memcpy(&header, head, sizeof header);
  memcpy(&segment, head + header.e_phoff + index * sizeof segment, sizeof segment);
  return segment;
}

/* The start of its build id; 0 unless that lies in the first page, where linkers put it. */
static inline uint64_t wpl_module_build_id(const uint8_t *head) {
  for (int i = 0, count = wpl_module_count_segments(head); i < count; i++) {
    Elf64_Phdr segment = wpl_module_segment(head, i);
    uint64_t at = segment.p_offset, end = at + segment.p_filesz, id;
    Elf64_Nhdr note;
    while (segment.p_type == PT_NOTE && at < end && end <= WPL_MODULE_HEAD_BYTES &&
           at + sizeof note + 4 + sizeof id <= end) {
      memcpy(&note, head + at, sizeof note);
      at += sizeof note + ((uint64_t)note.n_namesz + 3) / 4 * 4;
      if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == 4) {
        memcpy(&id, head + at, sizeof id);
        return id;
      }
      at += ((uint64_t)note.n_descsz + 3) / 4 * 4;
    }
  }
  return 0;
}

/* A hash of the build id or, where the linker wrote none, of the segments' sizes. 0 only if it is unknown. */
static inline uint32_t wpl_module_build(const uint8_t *head) {
  const uint64_t factor = UINT64_C(0x9e3779b97f4a7c15), id = wpl_module_build_id(head);
  int count = wpl_module_count_segments(head);
  uint64_t hash = id * factor;
  for (int i = 0; id == 0 && i < count; i++)
    hash = (hash + wpl_module_segment(head, i).p_memsz) * factor;
  return count > 0 ? (uint32_t)(hash >> 32) | 1 : 0;
}
