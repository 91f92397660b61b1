#include "script.h"

#include "session/labels.h"

#include <stdlib.h>

#define LONGEST_QUEUE_NS 20000000

typedef struct {
  WplSketch *sketch;
  char **words;
  WplId *labels; /* by word, once known */
  WplId launch_call, copy_call, wait_call;
  uint64_t random;
  int64_t cpu, gpu;
  GArray *ticks;
  WplId caller;
  const char *function; /* NULL where there are no stacks */
} Player;

static int64_t below(Player *player, int64_t bound) {
  player->random = player->random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
  return (int64_t)((player->random >> 33) % (uint64_t)bound);
}

static WplId add_label(Player *player, WplLabel label) {
  return wpl_writer_add(player->sketch->writer, WPL_TABLE_LABELS, &label);
}

static void call(Player *player, WplId label, int64_t until) {
  WplSketch *sketch = player->sketch;
  int64_t start = player->cpu + 1000 + below(player, 500);
  player->cpu = MAX(start, until) + 3000 + below(player, 500);
  wpl_writer_add_event(sketch->writer,
                       &(WplRecord){start, player->cpu, 0, ++sketch->correlation, label, sketch->thread});
}

static void work(Player *player, WplId label, int64_t duration) {
  WplSketch *sketch = player->sketch;
  int64_t start = MAX(player->cpu, player->gpu) + 500;
  player->gpu = start + duration + below(player, duration / 50);
  wpl_writer_add_event(sketch->writer,
                       &(WplRecord){start, player->gpu, 0, sketch->correlation, label, sketch->stream});
}

static int64_t duration_of(const char *name) {
  if (g_str_has_prefix(name, "tiny"))
    return 2000;
  return g_str_has_prefix(name, "huge") ? 900000000 : 20000 + g_str_hash(name) % 7 * 5000;
}

static void launch_graph(Player *player, const char *list) {
  g_auto(GStrv) names = g_strsplit(list, ",", -1);
  for (char **name = names; *name != NULL; name++)
    work(player, add_label(player, (WplLabel){*name, .kind = WPL_KIND_KERNEL, .flags = WPL_LABEL_GRAPH_NODE}),
         duration_of(*name));
}

/* Each word is a line. */
static WplId site_at(Player *player, guint at) {
  WplWriter *writer = player->sketch->writer;
  WplId source = wpl_writer_add(writer, WPL_TABLE_SOURCES, &(WplSource){"script.py"});
  return wpl_writer_add(
      writer, WPL_TABLE_SITES,
      &(WplSite){player->function, .source = source, .line = at + 1, .caller = player->caller});
}

static void launch(Player *player, guint at) {
  const char *word = player->words[at];
  gboolean is_up = g_str_equal(word, "up"), is_copy = is_up || g_str_equal(word, "down");
  if (player->function != NULL)
    wpl_writer_add_call_site(player->sketch->writer, player->sketch->thread, player->cpu + 1,
                             site_at(player, at));
  call(player, is_copy ? player->copy_call : player->launch_call, player->gpu - LONGEST_QUEUE_NS);
  if (g_str_has_prefix(word, "graph:")) {
    launch_graph(player, word + strlen("graph:"));
    return;
  }
  if (g_str_has_suffix(word, "?")) {
    g_autofree char *name = g_strdup_printf("%s%d", word, (int)below(player, 3));
    player->labels[at] = add_label(player, (WplLabel){name, .kind = WPL_KIND_KERNEL});
  } else if (player->labels[at] == 0) {
    WplCopyDirection direction = is_up ? WPL_COPY_HOST_TO_DEVICE : WPL_COPY_DEVICE_TO_HOST;
    player->labels[at] = add_label(player, is_copy ? wpl_label_of_copy(direction, 0, 0, WPL_LABEL_ASYNC)
                                                   : (WplLabel){word, .kind = WPL_KIND_KERNEL});
  }
  work(player, player->labels[at], is_copy ? 2000 : duration_of(word));
}

static guint end_of_group(const Player *player, guint at) {
  for (int depth = 1; depth > 0;) {
    const char *word = player->words[++at];
    depth += (strpbrk(word, "({[") != NULL) - (strpbrk(word, ")}]") != NULL);
  }
  return at;
}

static void play(Player *player, guint from, guint to, int64_t round) {
  for (guint at = from; at < to; at++) {
    const char *word = player->words[at];
    if (word[strlen(word) - 1] == '(') {
      guint end = end_of_group(player, at);
      int64_t number = strtol(word + !g_ascii_isdigit(word[0]), NULL, 10);
      int64_t rounds = word[0] == '%'   ? round % number == number - 1
                       : word[0] == '?' ? 1 + below(player, number)
                                        : number;
      if (word[0] == '~')
        rounds = below(player, number) == 0;
      for (int64_t i = 0; i < rounds; i++)
        play(player, at + 1, end, i);
      at = end;
    } else if (word[strlen(word) - 1] == '{') {
      g_autofree char *name = g_strndup(word, strlen(word) - 1);
      Player outer = *player;
      player->caller = player->function != NULL ? site_at(player, at) : 0;
      player->function = name;
      play(player, at + 1, end_of_group(player, at), round);
      player->caller = outer.caller;
      player->function = outer.function;
      at = end_of_group(player, at);
    } else if (word[strlen(word) - 1] == '[') {
      g_autofree char *name = g_strndup(word, strlen(word) - 1);
      int64_t start = player->cpu;
      play(player, at + 1, end_of_group(player, at), round);
      wpl_sketch_add(player->sketch, (WplLabel){name, .kind = WPL_KIND_RANGE}, start, player->cpu, 0);
      at = end_of_group(player, at);
    } else if (g_str_equal(word, "wait")) {
      call(player, player->wait_call, player->gpu);
    } else if (g_str_equal(word, "cpu")) {
      player->cpu += 2000000;
    } else if (g_str_equal(word, "tick")) {
      g_array_append_vals(player->ticks, &(int64_t){MAX(player->cpu, player->gpu)}, 1);
    } else {
      launch(player, at);
    }
  }
}

GArray *wpl_play_script(WplSketch *sketch, const char *script, guint32 seed) {
  g_auto(GStrv) words = g_strsplit(script, " ", -1);
  g_autofree WplId *labels = g_new0(WplId, g_strv_length(words));
  Player player = {sketch, words, labels, .random = seed,
                   .ticks = g_array_new(FALSE, FALSE, sizeof(int64_t))};
  player.launch_call = add_label(&player, wpl_label_of_call("cudaLaunchKernel"));
  player.copy_call = add_label(&player, wpl_label_of_call("cudaMemcpyAsync"));
  player.wait_call = add_label(&player, wpl_label_of_call("cudaStreamSynchronize"));
  play(&player, 0, g_strv_length(words), 0);
  return player.ticks;
}
