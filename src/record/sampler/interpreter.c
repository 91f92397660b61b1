#include "record/sampler/interpreter.h"

#include "spool/cpython.h"

#define MAX_THREADS 8192
#define MAX_KNOWN_CODES 50000
#define MAX_OFFSET (1 << 24)
#define GIL_BYTES 208
#define THREAD_STATE_BYTES 512
#define READS 8
#define MAX_DOUBTS 200
/* Where glibc keeps the tid in what a pthread_t points to. Python's own copy is missing or stale after fork.
 */
#ifdef __aarch64__
#define PTHREAD_TID 0xd0
#else
#define PTHREAD_TID 0x2d0
#endif

typedef struct {
  WplPythonCode code;
  uint32_t file, function; /* texts of the log */
  GHashTable *lines;       /* by offset */
} Code;

typedef struct {
  uint64_t code;
  int32_t offset;
  uint32_t id; /* in the log */
} Frame;

typedef struct {
  uint64_t state, interpreter, pthread;
  GArray *last_stack; /* of Frame, outermost first */
  guint seen_in;      /* the number of the last walk that found it */
  uint64_t root;      /* the address of the outermost frame of that stack, or 0 */
  guint n_doubts;     /* looks in a row that found another */
} Thread;

struct WplInterpreter {
  WplPython python;
  WplMemory *memory;
  WplSampleLog *log;
  gboolean reads_pages;
  GHashTable *codes;   /* by address */
  GHashTable *threads; /* by tid */
  uint64_t evaluator, text_type, bytes_type, newest_thread;
  guint n_walks, n_quiet_updates;
  WplMapping places[2]; /* of the program and libpython, while symbols are looked up */
};

static bool read_memory(void *context, uint64_t address, void *into, size_t size) {
  WplInterpreter *interpreter = context;
  return interpreter->reads_pages ? wpl_memory_read_nearby(interpreter->memory, address, into, size)
                                  : wpl_memory_read(interpreter->memory, address, into, size);
}

/* The program comes first, as for the loader: it may hold the live copy of a library's variable. */
static uint64_t find_symbol(void *context, const char *name) {
  WplInterpreter *interpreter = context;
  for (size_t i = 0; i < G_N_ELEMENTS(interpreter->places); i++) {
    const WplMapping *place = &interpreter->places[i];
    uint64_t address = place->module != NULL ? wpl_module_find_symbol(place->module, name) : 0;
    if (address != 0)
      return address + place->bias;
  }
  return 0;
}

static void free_code(gpointer data) {
  Code *code = data;
  g_hash_table_unref(code->lines);
  g_free(code);
}

static void free_thread(gpointer data) {
  Thread *thread = data;
  g_array_unref(thread->last_stack);
  g_free(thread);
}

WplInterpreter *wpl_interpreter_find(WplMappings *mappings, WplMemory *memory, const char *executable,
                                     WplSampleLog *log, gboolean *is_unknown) {
  const WplMapping *places[] = {wpl_mappings_find_file(mappings, executable, NULL),
                                wpl_mappings_find_file(mappings, NULL, "*/libpython*.so*")};
  g_autofree WplInterpreter *interpreter = g_new(WplInterpreter, 1);
  *interpreter = (WplInterpreter){.memory = memory, .log = log};
  for (size_t i = 0; i < G_N_ELEMENTS(places); i++)
    if (places[i] != NULL)
      interpreter->places[i] = *places[i];
  WplPythonStatus status = wpl_python_open(&interpreter->python, find_symbol, read_memory, interpreter);
  *is_unknown = status == WPL_PYTHON_ABSENT ? find_symbol(interpreter, "Py_Initialize") != 0
                                            : status != WPL_PYTHON_READABLE;
  if (status != WPL_PYTHON_READABLE)
    return NULL;
  interpreter->evaluator = find_symbol(interpreter, "_PyEval_EvalFrameDefault");
  interpreter->text_type = find_symbol(interpreter, "PyUnicode_Type");
  interpreter->bytes_type = find_symbol(interpreter, "PyBytes_Type");
  interpreter->codes = g_hash_table_new_full(NULL, NULL, NULL, free_code);
  interpreter->threads = g_hash_table_new_full(NULL, NULL, NULL, free_thread);
  return g_steal_pointer(&interpreter);
}

void wpl_interpreter_free(WplInterpreter *interpreter) {
  g_hash_table_unref(interpreter->codes);
  g_hash_table_unref(interpreter->threads);
  g_free(interpreter);
}

uint64_t wpl_interpreter_evaluator(const WplInterpreter *interpreter) {
  return interpreter->evaluator;
}

/* A thread that has not started yet bears its creator's name, but is newer and so is met first. */
static void note_thread(WplInterpreter *interpreter, uint64_t owner, uint64_t state) {
  uint64_t pthread = wpl_python_thread_pthread(&interpreter->python, state);
  int32_t tid = 0;
  if (!wpl_memory_read(interpreter->memory, pthread + PTHREAD_TID, &tid, sizeof tid))
    return;
  Thread *thread = g_hash_table_lookup(interpreter->threads, GINT_TO_POINTER(tid));
  if (thread == NULL) {
    thread = g_new0(Thread, 1);
    thread->last_stack = g_array_new(FALSE, FALSE, sizeof(Frame));
    g_hash_table_insert(interpreter->threads, GINT_TO_POINTER(tid), thread);
  }
  *thread = (Thread){state,        owner,           pthread, thread->last_stack, interpreter->n_walks,
                     thread->root, thread->n_doubts};
}

static gboolean is_gone(gpointer tid, gpointer thread, gpointer interpreter) {
  return ((const Thread *)thread)->seen_in != ((const WplInterpreter *)interpreter)->n_walks;
}

void wpl_interpreter_update(WplInterpreter *interpreter, gboolean have_threads_changed) {
  const WplPython *python = &interpreter->python;
  uint64_t owner = wpl_python_next_interpreter(python, 0);
  uint64_t newest = owner != 0 ? wpl_python_next_thread(python, owner, 0) : 0;
  if (have_threads_changed || newest != interpreter->newest_thread)
    interpreter->n_quiet_updates = 0;
  interpreter->newest_thread = newest;
  /* A new thread names itself a little later, so look again, ever more rarely. */
  guint quiet = interpreter->n_quiet_updates++;
  if ((quiet & (quiet - 1)) != 0 && quiet % 256 != 0)
    return;
  interpreter->n_walks++;
  for (int left = MAX_THREADS; owner != 0 && left-- > 0; owner = wpl_python_next_interpreter(python, owner))
    for (uint64_t state = 0; left-- > 0 && (state = wpl_python_next_thread(python, owner, state)) != 0;)
      note_thread(interpreter, owner, state);
  g_hash_table_foreach_remove(interpreter->threads, is_gone, interpreter);
}

/* Python 3.11 and 3.12 reach the frames through a struct on the C stack, which may not be filled in yet. With
 * no frames, they use one inside the thread state. */
static gboolean is_outside_python(const WplPython *python, const Thread *thread) {
  return (python->minor != 11 && python->minor != 12) ||
         wpl_python_word(python, thread->state + python->at.thread_frame) - thread->state <
             THREAD_STATE_BYTES;
}

/* Innermost first. Returns how many, or -1. */
static int read_frames(WplInterpreter *interpreter, const Thread *thread, Frame *frames, uint64_t *root) {
  const WplPython *python = &interpreter->python;
  uint64_t address = wpl_python_top_frame(python, thread->state);
  wpl_memory_forget(interpreter->memory);
  interpreter->reads_pages = python->minor >= 11; /* from then on, frames lie side by side */
  int count = 0;
  WplPythonFrame frame;
  for (int left = 2 * WPL_SAMPLER_MAX_FRAMES; address != 0 && count < WPL_SAMPLER_MAX_FRAMES;
       address = frame.previous) {
    if (left-- == 0 || !wpl_python_read_frame(python, address, &frame) ||
        (frame.code != 0 && (frame.offset < -2 || frame.offset > MAX_OFFSET))) {
      count = -1;
      break;
    }
    if (frame.code != 0) {
      frames[count++] = (Frame){frame.code, MAX(frame.offset, 0)};
      *root = address;
    }
  }
  interpreter->reads_pages = FALSE;
  return count != 0 || is_outside_python(python, thread) ? count : -1;
}

/* Code may be freed while it is read, and its members' memory used again. */
static gboolean has_type(const WplInterpreter *interpreter, uint64_t object, uint64_t type) {
  return wpl_python_word(&interpreter->python, object + WPL_PYTHON_OBJECT_TYPE) == type;
}

static uint32_t read_text(WplInterpreter *interpreter, uint64_t address) {
  char text[WPL_SAMPLER_MAX_TEXT];
  return has_type(interpreter, address, interpreter->text_type) &&
                 wpl_python_read_text(&interpreter->python, address, text, sizeof text)
             ? wpl_sample_log_text(interpreter->log, text)
             : 0;
}

static Code *read_code(WplInterpreter *interpreter, uint64_t address) {
  Code found = {0};
  if (!wpl_python_read_code(&interpreter->python, address, &found.code))
    return NULL;
  Code *code = g_hash_table_lookup(interpreter->codes, GSIZE_TO_POINTER(address));
  if (code != NULL && memcmp(&code->code, &found.code, sizeof found.code) == 0)
    return code;
  found.file = read_text(interpreter, found.code.file);
  found.function = read_text(interpreter, found.code.name);
  if (found.file == 0 || found.function == 0 ||
      !has_type(interpreter, found.code.line_table, interpreter->bytes_type))
    return NULL;
  if (g_hash_table_size(interpreter->codes) >= MAX_KNOWN_CODES)
    g_hash_table_remove_all(interpreter->codes);
  found.lines = g_hash_table_new(NULL, NULL);
  code = g_memdup2(&found, sizeof found);
  g_hash_table_insert(interpreter->codes, GSIZE_TO_POINTER(address), code);
  return code;
}

static gboolean name_frame(WplInterpreter *interpreter, Frame *frame, uint32_t caller) {
  Code *code = read_code(interpreter, frame->code);
  if (code == NULL)
    return FALSE;
  uint32_t line = GPOINTER_TO_UINT(g_hash_table_lookup(code->lines, GINT_TO_POINTER(frame->offset)));
  if (line == 0) {
    line = wpl_python_line(&interpreter->python, &code->code, frame->offset);
    g_hash_table_insert(code->lines, GINT_TO_POINTER(frame->offset), GUINT_TO_POINTER(line));
  }
  frame->id = wpl_sample_log_frame(
      interpreter->log,
      &(WplSampledFrame){caller, code->file, code->function, {code->code.first_line}, line});
  return TRUE;
}

/* The outer frames that have not moved since the thread's last sample keep their names. */
static gboolean name_frames(WplInterpreter *interpreter, Thread *thread, Frame *frames, int count) {
  const Frame *last = (const Frame *)thread->last_stack->data;
  gboolean is_same = TRUE;
  for (int depth = 0; depth < count; depth++) {
    Frame *frame = &frames[count - 1 - depth];
    is_same = is_same && (guint)depth < thread->last_stack->len && last[depth].code == frame->code &&
              last[depth].offset == frame->offset;
    if (is_same)
      frame->id = last[depth].id;
    else if (!name_frame(interpreter, frame, depth > 0 ? frame[1].id : 0))
      return FALSE;
  }
  g_array_set_size(thread->last_stack, count);
  for (int depth = 0; depth < count; depth++)
    g_array_index(thread->last_stack, Frame, depth) = frames[count - 1 - depth];
  return TRUE;
}

static uint32_t state_of(const WplInterpreter *interpreter, const Thread *thread, uint32_t state,
                         uint64_t futex) {
  const WplPython *python = &interpreter->python;
  uint64_t gil = python->minor < 12 ? python->runtime + python->at.runtime_gil
                                    : thread->interpreter + python->at.interpreter_gil;
  if (futex - gil < GIL_BYTES)
    return WPL_THREAD_BLOCKED | WPL_THREAD_WAITS_FOR_GIL;
  gboolean collects = wpl_python_is_collecting(python, thread->interpreter) &&
                      wpl_python_gil_holder(python, thread->interpreter) == thread->state;
  return state | (collects ? WPL_THREAD_COLLECTS_GARBAGE : 0);
}

/* A frame that returns or yields while it is read seems to have no caller, so a new outermost frame is
 * doubted. Before 3.11 it is enough that all reads agree. Later versions can be preempted in such a state,
 * but their outermost frame keeps its address. */
static gboolean is_plausible(const WplInterpreter *interpreter, const Thread *thread, uint64_t root,
                             int n_agreeing, gboolean is_blocked) {
  if (root == thread->root)
    return TRUE;
  if (is_blocked)
    return n_agreeing >= 2;
  return n_agreeing == READS &&
         (interpreter->python.minor < 11 || root == 0 || thread->root == 0 || thread->n_doubts >= MAX_DOUBTS);
}

WplPythonReadResult wpl_interpreter_observe(WplInterpreter *interpreter, pid_t tid, uint64_t futex,
                                            WplObservation *observation) {
  Thread *thread = g_hash_table_lookup(interpreter->threads, GINT_TO_POINTER(tid));
  if (thread == NULL || wpl_python_thread_pthread(&interpreter->python, thread->state) != thread->pthread)
    return WPL_READ_NO_PYTHON;
  gboolean is_blocked = (observation->state & WPL_THREAD_BLOCKED) != 0;
  uint64_t last_root = 0;
  Frame frames[WPL_SAMPLER_MAX_FRAMES];
  for (int attempt = 1, n_agreeing = 0; attempt <= READS; attempt++) {
    uint64_t root = 0;
    int count = read_frames(interpreter, thread, frames, &root);
    if (count < 0)
      continue;
    n_agreeing = root == last_root ? n_agreeing + 1 : 1;
    last_root = root;
    gboolean is_cut = count == WPL_SAMPLER_MAX_FRAMES;
    if ((!is_cut && !is_plausible(interpreter, thread, root, n_agreeing, is_blocked)) ||
        !name_frames(interpreter, thread, frames, count))
      continue;
    thread->root = is_cut ? thread->root : root;
    thread->n_doubts = 0;
    if (count == 0)
      return WPL_READ_NO_PYTHON;
    observation->stack = frames[0].id;
    observation->state =
        state_of(interpreter, thread, observation->state, futex) | (is_cut ? WPL_THREAD_STACK_IS_PARTIAL : 0);
    return WPL_READ_WHOLE;
  }
  thread->n_doubts++;
  return WPL_READ_TORN;
}
