#include "record/decode/cuda-graphs.h"

#include "record/decode/cuda-graph-shapes.h"
#include "record/spool/graph-samples.h"

#define MOST_NODES 100000
#define MOST_PARTS 256
/* CUPTI hands over whole graphs and other work in no common order, but never further apart than this. */
#define LAUNCHES_KEPT 32768
/* With the end of even the very next launch, a launch seems longer than this many usual ones. */
#define OVERWRITTEN_FACTOR 1.4

/* What one call gave a stream. An estimated launch waits among these for its neighbours, which bound it. */
typedef struct {
  WplRange range; /* if estimated, the earliest start that is possible */
  uint64_t correlation;
  const WplGraphShape *shape; /* of an overwritten launch by node */
  uint16_t number, device;
  gboolean is_estimated;
} Launch;

typedef struct {
  WplId id;
  GArray *launches;
  guint n_estimated;
} Stream;

/* A launch by node, or a part of one. */
typedef struct {
  GArray *nodes; /* WplRecord */
  uint16_t number, device;
  gboolean may_be_overwritten, lacks_times, is_before_stretch;
  gboolean is_latest; /* of its graph */
} Sample;

struct WplCudaGraphs {
  WplImage *image;
  WplCudaWorkSink sink;
  gpointer data;
  WplGraphShapes *shapes;
  GHashTable *streams; /* Stream by id, from the first graph on */
  Sample sample;       /* the one that is being read */
  /* A launch's records may lie far apart. Each Sample here waits for its rest, the oldest first. */
  GArray *parts;
  gboolean must_keep_order; /* a copy's end is judged by the work that comes next */
  GHashTable *earlier;      /* the correlations of launches by node that began before the kept stretch */
};

static void free_stream(gpointer stream) {
  g_array_unref(((Stream *)stream)->launches);
  g_free(stream);
}

WplCudaGraphs *wpl_cuda_graphs_new(WplImage *image, guint *n_named, WplCudaWorkSink sink, gpointer data) {
  WplCudaGraphs *graphs = g_new(WplCudaGraphs, 1);
  *graphs = (WplCudaGraphs){image,
                            sink,
                            data,
                            wpl_graph_shapes_new(image->writer, n_named),
                            g_hash_table_new_full(NULL, NULL, NULL, free_stream),
                            {g_array_new(FALSE, FALSE, sizeof(WplRecord))},
                            g_array_new(FALSE, FALSE, sizeof(Sample)),
                            .earlier = g_hash_table_new(NULL, NULL)};
  return graphs;
}

static int compare_launches(gconstpointer left, gconstpointer right) {
  return WPL_COMPARE(((const Launch *)left)->correlation, ((const Launch *)right)->correlation);
}

/* An untraced launch has the shape of the overwritten one before it, if there is one. */
static const WplGraphShape *shape_of(WplCudaGraphs *graphs, GHashTable *overwritten, const Launch *launch) {
  if (launch->shape != NULL)
    return launch->shape;
  return g_hash_table_lookup(overwritten, GUINT_TO_POINTER(launch->number))
             ?: wpl_graph_shapes_latest(graphs->shapes, launch->number,
                                        wpl_image_device(graphs->image, launch->device));
}

static double time_of(WplCudaGraphs *graphs, GHashTable *overwritten, const Launch *launch) {
  return wpl_graph_shape_time(shape_of(graphs, overwritten, launch), launch->shape != NULL);
}

/* Places the estimated ones among the first `count` launches. Where several in a row do not fit before the
 * next measured one, all are shortened alike. */
static void place_launches(WplCudaGraphs *graphs, Stream *stream, guint count) {
  g_array_sort(stream->launches, compare_launches);
  Launch *launches = (Launch *)stream->launches->data;
  g_autoptr(GHashTable) overwritten = g_hash_table_new(NULL, NULL);
  int64_t free_since = 0;
  double wanted = 0;
  for (guint i = 0, next = 0; i < count; free_since = MAX(free_since, launches[i].range.end), i++) {
    Launch *launch = &launches[i];
    if (launch->shape != NULL)
      g_hash_table_insert(overwritten, GUINT_TO_POINTER(launch->number), (gpointer)launch->shape);
    if (!launch->is_estimated)
      continue;
    if (next <= i)
      for (next = i, wanted = 0; next < stream->launches->len && launches[next].is_estimated; next++)
        wanted += time_of(graphs, overwritten, &launches[next]);
    int64_t latest = next < stream->launches->len ? launches[next].range.start : WPL_LATEST_TIME;
    int64_t start = MIN(MAX(launch->range.start, free_since), latest);
    double room = (double)(latest - start), time = time_of(graphs, overwritten, launch);
    launch->range =
        (WplRange){start, start + (int64_t)MIN(room, wanted > room ? time * room / wanted : time)};
    launch->is_estimated = FALSE;
    stream->n_estimated--;
    wanted -= time;
    WplRecord event = {start, launch->range.end, .correlation = launch->correlation,
                       .label = wpl_graph_shape_estimated_label(shape_of(graphs, overwritten, launch)),
                       .owner = stream->id};
    graphs->sink(graphs->data, &event, 0);
  }
}

static void add_launch(WplCudaGraphs *graphs, WplId id, Launch launch) {
  Stream *stream = g_hash_table_lookup(graphs->streams, GUINT_TO_POINTER(id));
  if (stream == NULL) {
    stream = g_memdup2(&(Stream){id, g_array_new(FALSE, FALSE, sizeof(Launch))}, sizeof *stream);
    g_hash_table_insert(graphs->streams, GUINT_TO_POINTER(id), stream);
  }
  GArray *launches = stream->launches;
  Launch *last = launches->len > 0 ? &g_array_index(launches, Launch, launches->len - 1) : NULL;
  if (last != NULL && last->correlation == launch.correlation && !last->is_estimated &&
      !launch.is_estimated) {
    last->range =
        (WplRange){MIN(last->range.start, launch.range.start), MAX(last->range.end, launch.range.end)};
    return;
  }
  g_array_append_val(launches, launch);
  stream->n_estimated += launch.is_estimated;
  if (launches->len < 2 * LAUNCHES_KEPT)
    return;
  if (stream->n_estimated > 0)
    place_launches(graphs, stream, LAUNCHES_KEPT + 1);
  g_array_remove_range(launches, 0, LAUNCHES_KEPT);
}

static void pass_on(WplCudaGraphs *graphs, const WplRecord *work, uint32_t flags) {
  if (work->end != 0 && work->correlation != 0 &&
      ((flags & WPL_WORK_GRAPH_NODE) || g_hash_table_size(graphs->streams) > 0))
    add_launch(graphs, work->owner, (Launch){{work->start, work->end}, work->correlation});
  graphs->sink(graphs->data, work, flags);
}

/* Of a launch whose times were overwritten, only the start of the first node is sure. */
static gboolean replace_if_overwritten(WplCudaGraphs *graphs, const Sample *sample) {
  const WplRecord *nodes = (const WplRecord *)sample->nodes->data, *first = NULL;
  int64_t end = 0;
  for (const WplRecord *node = nodes; node < nodes + sample->nodes->len; node++) {
    first = node->end != 0 && (first == NULL || node->start < first->start) ? node : first;
    end = MAX(end, node->end);
  }
  double usual = (double)wpl_graph_shapes_traced_time(graphs->shapes, sample->number);
  if (first == NULL || (!sample->lacks_times && (double)(end - first->start) <= OVERWRITTEN_FACTOR * usual))
    return FALSE;
  if (sample->is_before_stretch)
    return TRUE;
  const WplGraphShape *shape = wpl_graph_shapes_latest(graphs->shapes, sample->number,
                                                       wpl_image_device(graphs->image, sample->device));
  add_launch(graphs, first->owner,
             (Launch){{first->start}, first->correlation, shape, sample->number, sample->device, TRUE});
  return TRUE;
}

static uint64_t correlation_of(const Sample *sample) {
  return g_array_index(sample->nodes, WplRecord, 0).correlation;
}

static void use_sample(WplCudaGraphs *graphs, const Sample *sample, gboolean shows_shape) {
  gpointer correlation = GSIZE_TO_POINTER(correlation_of(sample));
  /* The start of the stretch may cut a launch in two, and its second half is no graph. */
  gboolean is_second_half = g_hash_table_remove(graphs->earlier, correlation);
  if (sample->is_before_stretch)
    g_hash_table_add(graphs->earlier, correlation);
  if (!sample->may_be_overwritten || !replace_if_overwritten(graphs, sample)) {
    for (guint i = 0; !sample->is_before_stretch && i < sample->nodes->len; i++)
      pass_on(graphs, &g_array_index(sample->nodes, WplRecord, i), WPL_WORK_GRAPH_NODE);
    if (shows_shape && !sample->lacks_times && !is_second_half)
      wpl_graph_shapes_add_sample(graphs->shapes, sample->number, sample->nodes,
                                  sample->is_before_stretch || graphs->must_keep_order);
  }
}

static Sample *part_at(const WplCudaGraphs *graphs, guint index) {
  return &g_array_index(graphs->parts, Sample, index);
}

static void remove_part(WplCudaGraphs *graphs, guint index) {
  g_array_unref(part_at(graphs, index)->nodes);
  g_array_remove_index(graphs->parts, index);
}

static void use_part(WplCudaGraphs *graphs, guint index, gboolean shows_shape) {
  use_sample(graphs, part_at(graphs, index), shows_shape);
  remove_part(graphs, index);
}

static void join_earlier_part(WplCudaGraphs *graphs, Sample *sample) {
  for (guint i = 0; i < graphs->parts->len; i++) {
    const Sample *part = part_at(graphs, i);
    if (correlation_of(part) == correlation_of(sample)) {
      g_array_prepend_vals(sample->nodes, part->nodes->data, part->nodes->len);
      sample->may_be_overwritten |= part->may_be_overwritten;
      sample->lacks_times |= part->lacks_times;
      remove_part(graphs, i);
      return;
    }
  }
}

static gboolean look_alike(const GArray *one, const GArray *other) {
  WplId difference = 0; /* in any order */
  for (guint i = 0; one->len == other->len && i < one->len; i++)
    difference += g_array_index(one, WplRecord, i).label - g_array_index(other, WplRecord, i).label;
  return one->len == other->len && difference == 0;
}

/* Two launches in a row with the same few nodes are whole: an update has made the graph smaller. */
static gboolean is_part(WplCudaGraphs *graphs, const Sample *sample) {
  guint n_nodes = wpl_graph_shapes_count_nodes(graphs->shapes, sample->number);
  if (n_nodes == 0 ? !sample->may_be_overwritten : sample->nodes->len >= n_nodes)
    return FALSE;
  for (guint i = graphs->parts->len; i-- > 0;) {
    const Sample *part = part_at(graphs, i);
    if (part->number == sample->number && part->is_latest && look_alike(part->nodes, sample->nodes)) {
      use_part(graphs, i, TRUE);
      return FALSE;
    }
  }
  return TRUE;
}

static void end_sample(WplCudaGraphs *graphs) {
  Sample *sample = &graphs->sample;
  if (sample->nodes->len == 0)
    return;
  join_earlier_part(graphs, sample);
  gboolean waits = !sample->is_before_stretch && !graphs->must_keep_order && is_part(graphs, sample);
  for (guint i = 0; i < graphs->parts->len; i++)
    part_at(graphs, i)->is_latest &= part_at(graphs, i)->number != sample->number;
  if (waits) {
    Sample part = *sample;
    part.nodes = g_array_copy(sample->nodes);
    part.is_latest = TRUE;
    g_array_append_val(graphs->parts, part);
  } else {
    use_sample(graphs, sample, TRUE);
  }
  if (graphs->parts->len > MOST_PARTS)
    use_part(graphs, 0, FALSE);
  *sample = (Sample){g_array_set_size(sample->nodes, 0)};
}

void wpl_cuda_graphs_add(WplCudaGraphs *graphs, const WplSpoolRecord *head, const WplSpoolWork *work,
                         const WplRecord *event) {
  Sample *sample = &graphs->sample;
  gboolean is_graph = head->type == WPL_RECORD_GRAPH;
  gboolean is_before_stretch = (work->flags & WPL_WORK_BEFORE_STRETCH) != 0;
  gboolean is_node = !is_graph && (work->flags & WPL_WORK_GRAPH_NODE) && head->small != 0;
  if (is_before_stretch && !is_node)
    return;
  graphs->must_keep_order |= (work->flags & WPL_WORK_DOUBTFUL_END) != 0;
  /* The probe may write this one between the nodes of another launch. */
  if (is_graph && (work->flags & WPL_WORK_UNTRACED) && event->end != 0) {
    add_launch(graphs, event->owner,
               (Launch){{event->start}, event->correlation, NULL, head->small, work->device, TRUE});
    return;
  }
  if (sample->nodes->len == MOST_NODES || sample->is_before_stretch != is_before_stretch ||
      (sample->nodes->len > 0 && correlation_of(sample) != event->correlation))
    end_sample(graphs);
  if (is_graph) {
    WplRecord whole = *event;
    whole.label =
        wpl_graph_shapes_add_whole(graphs->shapes, head->small, wpl_image_device(graphs->image, work->device),
                                   event->end - event->start);
    pass_on(graphs, &whole, WPL_WORK_GRAPH_NODE);
  } else if (is_node) {
    g_array_append_vals(sample->nodes, event, 1);
    sample->number = head->small;
    sample->is_before_stretch = is_before_stretch;
    sample->device = work->device;
    sample->may_be_overwritten |= (work->flags & WPL_WORK_OVERWRITTEN) != 0;
    sample->lacks_times |= event->end == 0;
  } else {
    pass_on(graphs, event, work->flags);
  }
}

void wpl_cuda_graphs_end(WplCudaGraphs *graphs) {
  end_sample(graphs);
  while (graphs->parts->len > 0)
    use_part(graphs, 0, FALSE);
  g_autoptr(GList) streams = g_hash_table_get_values(graphs->streams);
  for (GList *stream = streams; stream != NULL; stream = stream->next)
    if (((Stream *)stream->data)->n_estimated > 0)
      place_launches(graphs, stream->data, ((Stream *)stream->data)->launches->len);
  wpl_graph_shapes_end(graphs->shapes);
  g_hash_table_unref(graphs->streams);
  g_hash_table_unref(graphs->earlier);
  g_array_unref(graphs->sample.nodes);
  g_array_unref(graphs->parts);
  g_free(graphs);
}
