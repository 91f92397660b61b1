#include "app/timeline/picture.h"

#include "analysis/runs.h"
#include "app/timeline/scene.h"

#define WIDTH 1600
#define MOST_HEIGHT 1600
#define SCALE 2

static cairo_status_t append_bytes(void *png, const unsigned char *data, unsigned int length) {
  g_byte_array_append(png, data, length);
  return CAIRO_STATUS_SUCCESS;
}

/* A range that is exactly a run is that run, as in the window. */
static WplFocus focus_of(const WplRuns *runs, WplRange range) {
  WplFocus run = wpl_runs_focus(runs, MAX(1, wpl_runs_at(runs, range.start)));
  return run.range.start == range.start && run.range.end == range.end ? run : wpl_focus_of_range(range);
}

gboolean wpl_timeline_export_png(WplSession *session, WplRange range, const char *path, GError **error) {
  PangoFontDescription *font = pango_font_description_from_string("Adwaita Sans,Cantarell,Sans 11");
  WplScene scene;
  wpl_scene_init(&scene, session, wpl_stamps_new(font, 96, SCALE), NULL, NULL);
  pango_font_description_free(font);

  double height = MIN(MOST_HEIGHT, wpl_layout_natural_height(scene.rows));
  WplBox rows = wpl_layout_of(scene.rows, WIDTH, height, 0).zones[WPL_ZONE_SCROLLED];
  wpl_row_list_keep_gpu_in_sight(scene.rows, rows.bottom - rows.top);
  scene.layout = wpl_layout_of(scene.rows, WIDTH, height, 0);
  scene.whole = wpl_session_extent(session);
  scene.view = wpl_view_clamp(wpl_view_of_range(range), scene.whole);
  if (scene.view.origin >= wpl_overview_start(session))
    scene.whole.start = wpl_overview_start(session);
  g_autoptr(WplRuns) runs = wpl_runs_new(session, NULL, NULL, NULL);
  WplFocus focus = focus_of(runs, range);
  scene.zero = focus.run != 0 ? focus.range.start : 0;
  g_autoptr(WplFindings) findings = wpl_diagnose(runs, &focus, NULL);
  scene.findings = findings;
  wpl_scene_build(&scene);

  cairo_surface_t *surface =
      cairo_image_surface_create(CAIRO_FORMAT_RGB24, WIDTH * SCALE, (int)height * SCALE);
  wpl_draw_list_paint(scene.list, scene.stamps, surface);
  g_autoptr(GByteArray) png = g_byte_array_new();
  cairo_surface_write_to_png_stream(surface, append_bytes, png);
  cairo_surface_destroy(surface);
  wpl_scene_clear(&scene);
  return wpl_session_check(session, error) &&
         g_file_set_contents(path, (const char *)png->data, png->len, error);
}
