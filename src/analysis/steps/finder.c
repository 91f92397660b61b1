#include "analysis/steps/finder.h"

#include "analysis/steps/cutter.h"
#include "analysis/steps/periods.h"

/* The unit is chosen on this many submissions from the middle of a longer sequence. */
#define LONGEST_STRETCH (1 << 18)

static WplSequencePart read_stretch(WplSequence *sequence, WplId thread, WplSubmission *room, guint size) {
  double n_work = (double)wpl_sequence_count_work(sequence);
  wpl_sequence_seek(sequence, n_work < size ? 0 : wpl_sequence_time_at(sequence, (1 - size / n_work) / 2),
                    thread, TRUE);
  guint count = wpl_sequence_read(sequence, room, size);
  double share = n_work < size ? 1 : (size - 1) / n_work;
  return (WplSequencePart){room, count - 1, wpl_sequence_symbols(sequence), share, sequence};
}

/* Threads that each run the same loop would look like one loop with shorter steps. Returns one such thread,
 * or 0 if the examples are not theirs. */
static WplId find_peer_thread(const WplSequence *sequence, const GArray *examples) {
  if (wpl_sequence_count_threads(sequence) < 2)
    return 0;
  g_autofree WplId *threads = g_new(WplId, examples->len);
  WplId commonest = 0;
  guint most = 0, n_changes = 0;
  for (guint i = 0; i < examples->len; i++) {
    threads[i] = wpl_sequence_thread_at(sequence, g_array_index(examples, WplSubmission, i).time);
    n_changes += i > 0 && threads[i] != threads[i - 1];
    guint count = 0;
    for (guint j = 0; j <= i; j++)
      count += threads[j] == threads[i];
    if (count > most) {
      most = count;
      commonest = threads[i];
    }
  }
  return most >= 2 && n_changes >= MAX(2, examples->len / 4) ? commonest : 0;
}

/* Whether the same few lines take turns, as in “relax(a, b); relax(b, a);”. Lines are not used otherwise,
 * since a framework's threads may give a launch another line in each step. */
static gboolean lines_take_turns(WplSequence *sequence, const GArray *examples) {
  const WplSubmission *all = (const WplSubmission *)examples->data;
  for (guint period = 1; 3 * period <= examples->len; period++) {
    guint i = period;
    while (i < examples->len && wpl_sequence_lines_of(sequence, all[i].stack) ==
                                    wpl_sequence_lines_of(sequence, all[i - period].stack))
      i++;
    if (i == examples->len)
      return period > 1;
  }
  return FALSE;
}

void wpl_add_found_runs(WplSession *session, GArray *runs, GCancellable *cancellable) {
  g_autoptr(WplSequence) sequence = wpl_sequence_new(session, cancellable);
  if (sequence == NULL)
    return;
  guint size = (guint)CLAMP(wpl_sequence_count_work(sequence) + 1, 1, LONGEST_STRETCH);
  g_autofree WplSubmission *room = g_new(WplSubmission, size);
  g_autoptr(GArray) examples = g_array_new(FALSE, FALSE, sizeof(WplSubmission));
  WplSequencePart stretch = read_stretch(sequence, 0, room, size);
  WplUnit unit;
  if (!wpl_unit_of(&stretch, &unit, examples))
    return;
  WplId thread = find_peer_thread(sequence, examples);
  if (thread != 0) {
    stretch = read_stretch(sequence, thread, room, size);
    if (!wpl_unit_of(&stretch, &unit, examples))
      return;
  }
  if (lines_take_turns(sequence, examples)) {
    wpl_sequence_tell_lines_apart(sequence);
    stretch = read_stretch(sequence, thread, room, size);
    if (!wpl_unit_of(&stretch, &unit, examples))
      return;
  }

  g_autoptr(WplCutter) cutter = wpl_cutter_new(&unit, runs);
  if (stretch.share == 1) {
    wpl_cutter_add(cutter, room, stretch.count + 1);
  } else {
    wpl_sequence_seek(sequence, 0, thread, unit.symbol == WPL_WAIT_SYMBOL);
    for (guint count; (count = wpl_sequence_read(sequence, room, MIN(size, 1024))) > 0;)
      wpl_cutter_add(cutter, room, count);
  }
  wpl_cutter_finish(cutter);
  if (thread == 0 && wpl_sequence_has_all_work(sequence))
    wpl_set_period_starts(session, runs);
  else
    wpl_set_periods(session, runs, cancellable);
}
