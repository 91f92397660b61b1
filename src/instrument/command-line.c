#include "instrument/command-line.h"

#include "instrument/words.h"

#include <string.h>

#define MAX_RESPONSE_FILES 256 /* they may name each other in a circle */

typedef struct {
  WplCommandLine *line;
  gboolean has_chosen_language;
  WplLanguage chosen_language;
  gboolean c_is_cxx;
  guint response_files;
} Reader;

typedef struct {
  const char *const *words;
  gboolean for_nvcc;
} Words;

/* Options with a value that matter to the parser, and Clang's names for them. */
static const struct {
  const char *name, *clang;
} kept_options[] = {
    {"-I", "-I"},
    {"-D", "-D"},
    {"-U", "-U"},
    {"-isystem", "-isystem"},
    {"-iquote", "-iquote"},
    {"-idirafter", "-idirafter"},
    {"-include", "-include"},
    {"-imacros", "-imacros"},
    {"-isysroot", "-isysroot"},
    {"--sysroot", "--sysroot"},
    {"--include-path", "-I"},
    {"--define-macro", "-D"},
    {"--undefine-macro", "-U"},
    {"--system-include", "-isystem"},
    {"--pre-include", "-include"},
};

static void read_words(Reader *reader, Words words);

WplLanguage wpl_language_of_path(const char *path) {
  const char *dot = strrchr(path, '.');
  if (dot == NULL)
    return WPL_LANGUAGE_OTHER;
  if (WPL_IS_ONE_OF(dot, ".cc", ".cpp", ".cxx", ".c++", ".cp", ".C", ".CPP"))
    return WPL_LANGUAGE_CXX;
  if (g_str_equal(dot, ".cu"))
    return WPL_LANGUAGE_CUDA;
  return g_str_equal(dot, ".c") ? WPL_LANGUAGE_C : WPL_LANGUAGE_OTHER;
}

static const char *keep(Reader *reader, const char *text) {
  return g_string_chunk_insert(reader->line->texts, text);
}

static void add_flag(Reader *reader, const char *flag) {
  g_ptr_array_add(reader->line->flags, (gpointer)keep(reader, flag));
}

/* The value of option `name` if that is the next word: "-Ix", "-I x", "--name=x". Moves past it. */
static const char *take(Words *words, const char *name) {
  const char *word = words->words[0];
  if (!g_str_has_prefix(word, name))
    return NULL;
  const char *rest = word + strlen(name);
  if (*rest == '\0' && words->words[1] != NULL) {
    words->words += g_str_equal(words->words[1], "-Xclang") && words->words[2] != NULL ? 3 : 2;
    return words->words[-1];
  }
  gboolean may_be_joined = strlen(name) == 2 || (!words->for_nvcc && name[1] == 'i' && *rest != '-');
  if (*rest != '=' && (!may_be_joined || *rest == '\0'))
    return NULL;
  words->words++;
  return *rest == '=' ? rest + 1 : rest;
}

static const char *take_either(Words *words, const char *name, const char *long_name) {
  const char *value = take(words, name);
  return value != NULL ? value : take(words, long_name);
}

/* nvcc takes lists, in which a comma that is quoted or escaped is no separator. */
static GStrv split_list(const char *list) {
  g_autoptr(GStrvBuilder) items = g_strv_builder_new();
  g_autoptr(GString) item = g_string_new(NULL);
  gboolean quoted = FALSE;
  for (const char *at = list; *at != '\0'; at++) {
    if (at[0] == '\\' && at[1] == ',') {
      g_string_append_c(item, *++at);
    } else if (*at == ',' && !quoted) {
      g_strv_builder_add(items, item->str);
      g_string_truncate(item, 0);
    } else {
      quoted ^= *at == '"';
      g_string_append_c(item, *at);
    }
  }
  g_strv_builder_add(items, item->str);
  return g_strv_builder_end(items);
}

static void read_text(Reader *reader, const char *text, gboolean for_nvcc) {
  g_auto(GStrv) words = NULL;
  if (g_shell_parse_argv(text, NULL, &words, NULL))
    read_words(reader, (Words){(const char *const *)words, for_nvcc});
}

static void read_response_file(Reader *reader, const char *path, gboolean for_nvcc) {
  g_autofree char *text = NULL;
  /* A pipe could be read only once, and that is the compiler's due. */
  if (reader->response_files++ < MAX_RESPONSE_FILES && g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
      g_file_get_contents(path, &text, NULL, NULL))
    read_text(reader, g_strdelimit(text, "\r", ' '), for_nvcc);
}

static gboolean take_kept_option(Reader *reader, Words *words) {
  for (size_t i = 0; i < G_N_ELEMENTS(kept_options); i++) {
    const char *value = take(words, kept_options[i].name);
    if (value == NULL)
      continue;
    g_auto(GStrv) items = words->for_nvcc ? split_list(value) : g_strdupv((char *[]){(char *)value, NULL});
    for (char **item = items; *item != NULL; item++) {
      /* Clang's driver would take a precompiled header beside the file, which another compiler has made. */
      gboolean bypasses_driver = g_str_equal(kept_options[i].clang, "-include");
      for (int part = 0; part < 2; part++) {
        if (bypasses_driver)
          add_flag(reader, "-Xclang");
        add_flag(reader, part == 0 ? kept_options[i].clang : *item);
      }
    }
    return TRUE;
  }
  return FALSE;
}

static gboolean take_nvcc_list(Reader *reader, Words *words) {
  const char *files = take_either(words, "-optf", "--options-file");
  const char *list = files != NULL ? files : take_either(words, "-Xcompiler", "--compiler-options");
  if (list == NULL)
    return FALSE;
  g_auto(GStrv) items = split_list(list);
  for (char **item = items; *item != NULL; item++) {
    if (files != NULL)
      read_response_file(reader, *item, TRUE);
    else
      read_text(reader, *item, FALSE);
  }
  return TRUE;
}

static gboolean take_language(Reader *reader, Words *words) {
  const char *standard = take_either(words, "-std", "--std");
  if (standard != NULL) {
    reader->line->standard = keep(reader, standard);
    return TRUE;
  }
  const char *name = take_either(words, "-x", "--x");
  if (name == NULL)
    return FALSE;
  reader->has_chosen_language = !g_str_equal(name, "none");
  reader->chosen_language = g_str_equal(name, "c")              ? WPL_LANGUAGE_C
                            : g_str_equal(name, "c++")          ? WPL_LANGUAGE_CXX
                            : WPL_IS_ONE_OF(name, "cu", "cuda") ? WPL_LANGUAGE_CUDA
                                                                : WPL_LANGUAGE_OTHER;
  return TRUE;
}

static gboolean has_other_value(const char *option) {
  return WPL_IS_ONE_OF(
      option, "-o", "--output-file", "-MF", "-MT", "-MQ", "-MJ", "-L", "-l", "-T", "-u", "-z", "-B",
      "-Xlinker", "-Xassembler", "-Xpreprocessor", "-Xptxas", "-Xcudafe", "-Xfatbin", "-Xnvlink",
      "-include-pch", "-target", "-mllvm", "--param", "-dumpbase", "-dumpbase-ext", "-dumpdir", "-aux-info",
      "-ccbin", "--compiler-bindir", "-arch", "--gpu-architecture", "-code", "--gpu-code", "-gencode",
      "--generate-code", "-odir", "--output-directory", "--dependency-output", "--dependency-target-name",
      "--keep-dir", "-rdc", "-cudart", "--cudart", "-t", "--threads", "-maxrregcount", "--maxrregcount",
      "--default-stream", "--linker-options", "--ptxas-options", "-diag-suppress", "--diag-suppress");
}

static void read_switch(Reader *reader, const char *word) {
  WplCommandLine *line = reader->line;
  if (WPL_IS_ONE_OF(word, "-E", "-M", "-MM", "-fsyntax-only", "-###", "--version", "--help", "--preprocess",
                    "--generate-dependencies", "--generate-nonsystem-dependencies", "-dryrun", "--dryrun",
                    "-ptx", "--ptx", "-cubin", "--cubin", "-fatbin", "--fatbin", "-optix-ir", "--optix-ir",
                    "--cuda-device-only")) {
    line->makes_code = FALSE;
  } else if (g_str_has_prefix(word, "-fopenmp") || g_str_equal(word, "-fopenacc")) {
    /* Without the flag itself, the syntax tree shows the loops under the pragmas as they are written. */
    line->has_parallel_pragmas = TRUE;
    if (!WPL_IS_ONE_OF(word, "-fopenmp-simd", "-fopenacc"))
      add_flag(reader, "-D_OPENMP=201511");
  } else if (WPL_IS_ONE_OF(word, "--extended-lambda", "-extended-lambda", "--expt-extended-lambda",
                           "-expt-extended-lambda")) {
    add_flag(reader, "-D__CUDACC_EXTENDED_LAMBDA__");
  } else if (WPL_IS_ONE_OF(word, "-ansi", "-pthread", "-nostdinc", "-nostdinc++", "-fno-exceptions",
                           "-fno-rtti", "-funsigned-char", "-fms-extensions", "-ffreestanding", "-m32",
                           "-mfma", "-mf16c", "-mbmi2", "-O", "-O0", "-O1", "-O2", "-O3", "-Os", "-Og",
                           "-Ofast") ||
             g_str_has_prefix(word, "-march=") || g_str_has_prefix(word, "-mavx") ||
             g_str_has_prefix(word, "-msse") || g_str_has_prefix(word, "-stdlib=") ||
             g_str_has_prefix(word, "--cuda-path=")) {
    add_flag(reader, word);
  }
}

static void add_input(Reader *reader, const char *path) {
  WplInput input = {keep(reader, path), wpl_language_of_path(path)};
  if (reader->has_chosen_language)
    input.language = reader->chosen_language;
  else if (reader->c_is_cxx && input.language == WPL_LANGUAGE_C)
    input.language = WPL_LANGUAGE_CXX;
  g_array_append_val(reader->line->inputs, input);
}

static void read_words(Reader *reader, Words words) {
  while (words.words[0] != NULL) {
    if (take_kept_option(reader, &words) || take_language(reader, &words) ||
        (words.for_nvcc && take_nvcc_list(reader, &words)))
      continue;
    const char *word = *words.words++;
    if (has_other_value(word) && words.words[0] != NULL)
      words.words++;
    else if (word[0] == '@')
      read_response_file(reader, word + 1, words.for_nvcc);
    else if (word[0] == '-')
      read_switch(reader, word);
    else
      add_input(reader, word);
  }
}

static gboolean is_wrapper(const char *program) {
  g_autofree char *name = g_path_get_basename(program);
  return WPL_IS_ONE_OF(name, "ccache", "sccache", "distcc");
}

WplCommandLine *wpl_command_line_new(const char *const *argv) {
  while (argv[1] != NULL && is_wrapper(argv[0]))
    argv++;
  g_autofree char *name = g_path_get_basename(argv[0]);
  WplCommandLine *line = g_new0(WplCommandLine, 1);
  line->texts = g_string_chunk_new(1024);
  line->inputs = g_array_new(FALSE, FALSE, sizeof(WplInput));
  line->flags = g_ptr_array_new();
  line->is_nvcc = strstr(name, "nvcc") != NULL;
  line->makes_code = TRUE;
  Reader reader = {.line = line, .c_is_cxx = strstr(name, "++") != NULL};
  line->compiler = keep(&reader, argv[0]);
  read_words(&reader, (Words){argv + 1, line->is_nvcc});

  for (guint i = line->inputs->len; i-- > 0;) {
    WplInput *input = &g_array_index(line->inputs, WplInput, i);
    /* nvcc's -x holds for all inputs, wherever it stands. */
    if (line->is_nvcc && reader.has_chosen_language && input->language != WPL_LANGUAGE_OTHER)
      input->language = reader.chosen_language;
    if (input->language == WPL_LANGUAGE_OTHER || !g_file_test(input->path, G_FILE_TEST_IS_REGULAR))
      g_array_remove_index(line->inputs, i);
  }
  return line;
}

void wpl_command_line_free(WplCommandLine *line) {
  g_string_chunk_free(line->texts);
  g_array_unref(line->inputs);
  g_ptr_array_unref(line->flags);
  g_free(line);
}
