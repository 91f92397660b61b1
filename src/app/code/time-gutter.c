#include "app/code/time-gutter.h"

#include "base/units.h"

#include <glib/gi18n.h>
#include <math.h>

#define PADDING 6
#define MARGIN 4
#define SCROLLBAR_MARGIN 8

struct _WplTimeGutter {
  GtkSourceGutterRenderer parent_instance;
  GArray *times; /* WplLineTime, by line */
  int64_t duration;
};

G_DEFINE_FINAL_TYPE(WplTimeGutter, wpl_time_gutter, GTK_SOURCE_TYPE_GUTTER_RENDERER)

typedef struct {
  const char *reason, *word, *sentence;
} Stall;

static const Stall stalls[] = {
    {"long_scoreboard", N_("memory"), N_("Mostly it waited for global or local memory.")},
    {"short_scoreboard", N_("shared memory"),
     N_("Mostly it waited for shared memory or a special function.")},
    {"lg_throttle", N_("memory queue"), N_("Mostly the queue to global and local memory was full.")},
    {"mio_throttle", N_("shared queue"),
     N_("Mostly the queue to shared memory and special functions was full.")},
    {"tex_throttle", N_("texture queue"), N_("Mostly the queue to the texture unit was full.")},
    {"math_pipe_throttle", N_("arithmetic"), N_("Mostly it waited for a busy arithmetic unit.")},
    {"wait", N_("dependency"), N_("Mostly it waited for the result of the instruction before.")},
    {"barrier", N_("barrier"), N_("Mostly it waited for other warps at a barrier.")},
    {"membar", N_("fence"), N_("Mostly it waited at a memory fence.")},
    {"branch_resolving", N_("branch"), N_("Mostly it waited for a branch to be resolved.")},
    {"no_instructions", N_("fetch"), N_("Mostly it waited for instructions to be fetched.")},
    {"imc_miss", N_("constants"), N_("Mostly it waited for constant memory.")},
    {"drain", N_("stores"), N_("Mostly it waited for its stores to finish before exiting.")},
    {"not_selected", N_("ready"), N_("Mostly it was ready while another warp ran.")},
    {"selected", N_("running"), N_("Mostly it was running.")},
};

static const Stall *stall_of(const char *reason) {
  for (size_t i = 0; i < G_N_ELEMENTS(stalls); i++)
    if (g_str_equal(stalls[i].reason, reason))
      return &stalls[i];
  return NULL;
}

static int compare_lines(gconstpointer a, gconstpointer b) {
  uint32_t first = ((const WplLineTime *)a)->line, second = ((const WplLineTime *)b)->line;
  return (first > second) - (first < second);
}

static const WplLineTime *time_of(WplTimeGutter *self, uint32_t line) {
  guint index = 0;
  return g_array_binary_search(self->times, &(WplLineTime){.line = line}, compare_lines, &index)
             ? &g_array_index(self->times, WplLineTime, index)
             : NULL;
}

static char *text_of(const WplLineTime *time) {
  if (time->stall == NULL)
    return g_strdup(wpl_format_time(wpl_line_time(time)).text);
  const Stall *stall = stall_of(time->stall);
  g_autofree char *word = stall != NULL
                              ? g_strdup(_(stall->word))
                              : g_utf8_substring(time->stall, 0, MIN(16, g_utf8_strlen(time->stall, -1)));
  return g_strdup_printf("%s · %s", word, wpl_format_percent(time->sample_share).text);
}

char *wpl_time_gutter_get_text(WplTimeGutter *self, uint32_t line) {
  const WplLineTime *time = time_of(self, line);
  return time != NULL ? text_of(time) : NULL;
}

char *wpl_time_gutter_explain(WplTimeGutter *self, uint32_t line) {
  const WplLineTime *time = time_of(self, line);
  if (time == NULL)
    return NULL;
  GString *text = g_string_new(NULL);
  double duration = (double)MAX(self->duration, 1);
  if (time->cpu_time > 0) {
    g_string_append_printf(text, _("%s on the CPU, %s of the range."), wpl_format_time(time->cpu_time).text,
                           wpl_format_percent((double)time->cpu_time / duration).text);
    g_string_append_c(text, '\n');
  }
  if (time->gpu_time > 0) {
    g_string_append_printf(text, _("%s on the GPU, %s of the range."), wpl_format_time(time->gpu_time).text,
                           wpl_format_percent((double)time->gpu_time / duration).text);
    g_string_append_c(text, '\n');
  }
  if (time->stall != NULL) {
    const Stall *stall = stall_of(time->stall);
    g_string_append_printf(text, _("This line has %s of its kernel's samples."),
                           wpl_format_percent(time->sample_share).text);
    g_string_append_printf(text, "\n%s (%.64s)", stall != NULL ? _(stall->sentence) : "", time->stall);
  }
  return g_strchomp(g_string_free(text, FALSE));
}

static PangoLayout *layout_of(WplTimeGutter *self, const WplLineTime *time) {
  g_autofree char *text = text_of(time);
  return gtk_widget_create_pango_layout(GTK_WIDGET(self), text);
}

void wpl_time_gutter_set_times(WplTimeGutter *self, const GArray *times, WplId source, int64_t duration) {
  g_array_set_size(self->times, 0);
  self->duration = duration;
  const WplLineTime *widest = NULL;
  glong most_characters = 0;
  for (guint i = 0; times != NULL && source != 0 && i < times->len; i++) {
    const WplLineTime *time = &g_array_index(times, WplLineTime, i);
    if (time->source != source)
      continue;
    g_array_append_val(self->times, *time);
    /* Plain times are all about as wide as one another. */
    g_autofree char *text = widest == NULL || time->stall != NULL ? text_of(time) : NULL;
    if (text != NULL && g_utf8_strlen(text, -1) > most_characters) {
      most_characters = g_utf8_strlen(text, -1);
      widest = time;
    }
  }
  int width = 0;
  if (widest != NULL) {
    g_autoptr(PangoLayout) layout = layout_of(self, widest);
    int time_width = 0;
    pango_layout_get_pixel_size(layout, &width, NULL);
    pango_layout_set_text(layout, wpl_format_time(8880000).text, -1);
    pango_layout_get_pixel_size(layout, &time_width, NULL);
    width = MAX(width, time_width) + 2 * PADDING + MARGIN + SCROLLBAR_MARGIN;
  }
  gtk_widget_set_size_request(GTK_WIDGET(self), width, -1);
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void snapshot_line(GtkSourceGutterRenderer *renderer, GtkSnapshot *snapshot,
                          GtkSourceGutterLines *lines, guint index) {
  WplTimeGutter *self = WPL_TIME_GUTTER(renderer);
  const WplLineTime *time = time_of(self, index + 1);
  if (time == NULL)
    return;
  int y = 0, height = 0, text_width = 0, text_height = 0;
  gtk_source_gutter_lines_get_line_yrange(lines, index, GTK_SOURCE_GUTTER_RENDERER_ALIGNMENT_MODE_CELL, &y,
                                          &height);
  int right = gtk_widget_get_width(GTK_WIDGET(self)) - SCROLLBAR_MARGIN;
  double share =
      time->stall != NULL ? time->sample_share : (double)wpl_line_time(time) / (double)MAX(self->duration, 1);
  GdkRGBA heat = {0.96F, 0.38F, 0.24F, (float)(0.10 + 0.52 * sqrt(CLAMP(share, 0, 1)))};
  GskRoundedRect pill;
  gsk_rounded_rect_init_from_rect(&pill, &GRAPHENE_RECT_INIT(MARGIN, y + 1, right - MARGIN, height - 2), 4);
  gtk_snapshot_push_rounded_clip(snapshot, &pill);
  gtk_snapshot_append_color(snapshot, &heat, &pill.bounds);
  gtk_snapshot_pop(snapshot);

  g_autoptr(PangoLayout) layout = layout_of(self, time);
  pango_layout_get_pixel_size(layout, &text_width, &text_height);
  GdkRGBA ink;
  gtk_style_context_get_color(gtk_widget_get_style_context(GTK_WIDGET(self)), &ink);
  int top = y + (height - text_height) / 2;
  gtk_snapshot_save(snapshot);
  gtk_snapshot_translate(snapshot, &GRAPHENE_POINT_INIT(right - PADDING - text_width, top));
  gtk_snapshot_append_layout(snapshot, layout, &ink);
  gtk_snapshot_restore(snapshot);
}

static void finalize(GObject *object) {
  g_array_unref(WPL_TIME_GUTTER(object)->times);
  G_OBJECT_CLASS(wpl_time_gutter_parent_class)->finalize(object);
}

static void wpl_time_gutter_class_init(WplTimeGutterClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  GTK_SOURCE_GUTTER_RENDERER_CLASS(class)->snapshot_line = snapshot_line;
}

static void wpl_time_gutter_init(WplTimeGutter *self) {
  self->times = g_array_new(FALSE, FALSE, sizeof(WplLineTime));
  gtk_widget_add_css_class(GTK_WIDGET(self), "times");
}
