#include "record/decode/cuda-graph-shapes.h"

#include "base/compare.h"

#include <glib/gi18n.h>

#define MOST_NAMED_NODES 250000
#define MOST_NODES_HELD 1000000
/* The first launch is cold, so it counts only while there is no other. */
#define FIRST_WEIGHT 0.001

typedef struct {
  WplId label, stack;
  double start, end; /* from the start of the launch */
  int64_t bytes;
} Node;

/* The launches of a graph for as long as its nodes stay the same. An update can change them. */
typedef struct WplGraphShape {
  GArray *nodes; /* Node by compare_nodes, with the mean of their times; empty until a launch shows them */
  double weight; /* of the launches in that mean */
  double traced_time;           /* the mean of their spans */
  WplId label, estimated_label; /* 0 until a launch needs one */
  int64_t n_whole, n_whole_at_sample;
  double whole_time;
  guint n_nodes_of_fragment;
  gboolean is_of_first_launch;
} Shape;

struct WplGraphShapes {
  WplWriter *writer;
  guint *n_named;
  GHashTable *latest; /* Shape by the graph's number. It owns those with no label */
  GPtrArray *named;   /* Shape with labels, by label */
  gsize n_nodes_held, n_named_nodes;
};

static void free_shape(gpointer data) {
  g_array_unref(((Shape *)data)->nodes);
  g_free(data);
}

static void free_unless_named(gpointer shape) {
  if (((Shape *)shape)->label == 0)
    free_shape(shape);
}

static gboolean is_unnamed(gpointer number, gpointer shape, gpointer unused) {
  return ((Shape *)shape)->label == 0;
}

WplGraphShapes *wpl_graph_shapes_new(WplWriter *writer, guint *n_named) {
  WplGraphShapes *shapes = g_new(WplGraphShapes, 1);
  *shapes = (WplGraphShapes){writer, n_named, g_hash_table_new_full(NULL, NULL, NULL, free_unless_named),
                             g_ptr_array_new_with_free_func(free_shape)};
  return shapes;
}

static Shape *begin_shape(WplGraphShapes *shapes, uint16_t number) {
  Shape *shape = g_new0(Shape, 1);
  shape->nodes = g_array_new(FALSE, FALSE, sizeof(Node));
  g_hash_table_insert(shapes->latest, GUINT_TO_POINTER(number), shape);
  return shape;
}

static Shape *shape_of(WplGraphShapes *shapes, uint16_t number) {
  return g_hash_table_lookup(shapes->latest, GUINT_TO_POINTER(number)) ?: begin_shape(shapes, number);
}

static int compare_starts(gconstpointer left, gconstpointer right) {
  return WPL_COMPARE(((const Node *)left)->start, ((const Node *)right)->start);
}

/* An order that does not depend on which branch of the graph came first. */
static int compare_nodes(gconstpointer left, gconstpointer right) {
  const Node *a = left, *b = right;
  return WPL_COMPARE(a->label, b->label) ?: WPL_COMPARE(a->stack, b->stack) ?: compare_starts(a, b);
}

static gboolean have_same_labels(const GArray *one, const GArray *other) {
  for (guint i = 0; one->len == other->len && i < one->len; i++)
    if (g_array_index(one, Node, i).label != g_array_index(other, Node, i).label)
      return FALSE;
  return one->len == other->len;
}

/* A launch stands for the whole ones since the one before it. */
static void add_to_mean(Shape *shape, const GArray *sample, double span) {
  double weight = (double)(1 + shape->n_whole - shape->n_whole_at_sample);
  shape->n_whole_at_sample = shape->n_whole;
  shape->weight += weight;
  shape->traced_time += (span - shape->traced_time) * weight / shape->weight;
  for (guint i = 0; i < sample->len; i++) {
    Node *mean = &g_array_index(shape->nodes, Node, i);
    mean->start += (g_array_index(sample, Node, i).start - mean->start) * weight / shape->weight;
    mean->end += (g_array_index(sample, Node, i).end - mean->end) * weight / shape->weight;
  }
}

/* In what may be a part of a launch, fewer nodes count only the second time. */
static void take_sample(WplGraphShapes *shapes, uint16_t number, const GArray *sample, double span,
                        gboolean may_be_part) {
  Shape *shape = shape_of(shapes, number);
  if (have_same_labels(shape->nodes, sample)) {
    add_to_mean(shape, sample, span);
    shape->n_nodes_of_fragment = 0;
  } else if (may_be_part && sample->len < shape->nodes->len && sample->len != shape->n_nodes_of_fragment) {
    shape->n_nodes_of_fragment = sample->len;
  } else {
    if (shape->is_of_first_launch && shape->weight == FIRST_WEIGHT) {
      /* That was only a part of a launch. */
      *(shape->label != 0 ? &shapes->n_named_nodes : &shapes->n_nodes_held) -= shape->nodes->len;
      g_array_set_size(shape->nodes, 0);
    }
    gboolean is_first = shape->nodes->len == 0;
    shape = is_first ? shape : begin_shape(shapes, number);
    shape->is_of_first_launch = is_first;
    shape->traced_time = span;
    if (shapes->n_named_nodes + sample->len > MOST_NAMED_NODES)
      return;
    g_array_append_vals(shape->nodes, sample->data, sample->len);
    shape->weight = FIRST_WEIGHT;
    *(shape->label != 0 ? &shapes->n_named_nodes : &shapes->n_nodes_held) += sample->len;
  }
}

void wpl_graph_shapes_add_sample(WplGraphShapes *shapes, uint16_t number, const GArray *nodes,
                                 gboolean may_be_part) {
  if (shapes->n_nodes_held > MOST_NODES_HELD) {
    g_hash_table_foreach_remove(shapes->latest, is_unnamed, NULL);
    shapes->n_nodes_held = 0;
  }
  const WplRecord *records = (const WplRecord *)nodes->data;
  WplRange span = {INT64_MAX, 0};
  for (guint i = 0; i < nodes->len; i++)
    span = (WplRange){MIN(span.start, records[i].start), MAX(span.end, records[i].end)};
  g_autoptr(GArray) sample = g_array_sized_new(FALSE, FALSE, sizeof(Node), nodes->len);
  for (guint i = 0; i < nodes->len; i++) {
    Node node = {records[i].label, records[i].stack, (double)(records[i].start - span.start),
                 (double)(records[i].end - span.start), records[i].value};
    g_array_append_val(sample, node);
  }
  g_array_sort(sample, compare_nodes);
  take_sample(shapes, number, sample, (double)wpl_range_duration(span), may_be_part);
}

/* The device tells a graph from its namesakes when the sessions of several ranks are merged. */
static Shape *named_shape(WplGraphShapes *shapes, uint16_t number, WplId device) {
  Shape *shape = shape_of(shapes, number);
  if (shape->label != 0)
    return shape;
  g_autofree char *name = number != 0 ? g_strdup_printf("Graph %u", ++*shapes->n_named) : g_strdup("Graph");
  WplLabel label = {name, .kind = WPL_KIND_GRAPH,
                    .launch =
                        wpl_writer_add(shapes->writer, WPL_TABLE_LAUNCHES, &(WplLaunch){.device = device})};
  shape->label = wpl_writer_add(shapes->writer, WPL_TABLE_LABELS, &label);
  shape->estimated_label = wpl_label_with_flags(shapes->writer, shape->label, WPL_LABEL_INFERRED);
  g_ptr_array_add(shapes->named, shape);
  shapes->n_named_nodes += shape->nodes->len;
  return shape;
}

WplId wpl_graph_shapes_add_whole(WplGraphShapes *shapes, uint16_t number, WplId device, int64_t duration) {
  Shape *shape = named_shape(shapes, number, device);
  shape->n_whole += duration > 0;
  shape->whole_time += (double)duration;
  return shape->label;
}

int64_t wpl_graph_shapes_traced_time(WplGraphShapes *shapes, uint16_t number) {
  return (int64_t)shape_of(shapes, number)->traced_time;
}

guint wpl_graph_shapes_count_nodes(WplGraphShapes *shapes, uint16_t number) {
  return shape_of(shapes, number)->nodes->len;
}

const WplGraphShape *wpl_graph_shapes_latest(WplGraphShapes *shapes, uint16_t number, WplId device) {
  return named_shape(shapes, number, device);
}

WplId wpl_graph_shape_estimated_label(const WplGraphShape *shape) {
  return shape->estimated_label;
}

double wpl_graph_shape_time(const WplGraphShape *shape, gboolean by_node) {
  gboolean goes_by_nodes = shape->n_whole == 0 || (by_node && shape->traced_time > 0);
  return goes_by_nodes ? shape->traced_time : shape->whole_time / (double)shape->n_whole;
}

/* Multiplies the pauses in which no node runs, and returns the length of the graph then. `nodes` is by start.
 */
static double scale_pauses(GArray *nodes, double factor, gboolean moves_nodes) {
  double busy_until = 0, shift = 0;
  for (guint i = 0; i < nodes->len; i++) {
    Node *node = &g_array_index(nodes, Node, i);
    shift += MAX(0, node->start - busy_until) * (factor - 1);
    busy_until = MAX(busy_until, node->end);
    if (moves_nodes) {
      node->start += shift;
      node->end += shift;
    }
  }
  return busy_until + shift;
}

/* Tracing by node lengthens the pauses between the nodes far more than the nodes, so those give way first. */
static void add_rows(WplWriter *writer, Shape *shape) {
  GArray *nodes = shape->nodes;
  g_array_sort(nodes, compare_starts);
  double busy = scale_pauses(nodes, 0, FALSE), traced = scale_pauses(nodes, 1, FALSE);
  double whole = wpl_graph_shape_time(shape, FALSE);
  double factor = traced > busy ? CLAMP((whole - busy) / (traced - busy), 0, 1) : 1;
  double length = scale_pauses(nodes, factor, TRUE);
  const WplId labels[] = {shape->label, shape->estimated_label};
  for (size_t k = 0; length > 0 && k < G_N_ELEMENTS(labels); k++) {
    for (guint i = 0; i < nodes->len; i++) {
      const Node *node = &g_array_index(nodes, Node, i);
      wpl_writer_append(writer, WPL_TABLE_GRAPH_NODES,
                        &(WplGraphNode){labels[k], node->label, node->stack, node->start / length,
                                        node->end / length, node->bytes, i});
    }
  }
}

void wpl_graph_shapes_end(WplGraphShapes *shapes) {
  WplWriter *writer = shapes->writer;
  gboolean had_rows = wpl_writer_count(writer, WPL_TABLE_GRAPH_NODES) > 0;
  for (guint i = 0; i < shapes->named->len; i++)
    add_rows(writer, shapes->named->pdata[i]);
  if (!had_rows && wpl_writer_count(writer, WPL_TABLE_GRAPH_NODES) > 0)
    wpl_writer_note(writer,
                    _("Only a sample of the launches of CUDA graphs was traced by node, and the times of the "
                      "kernels in the other launches are estimated from it. Record with %s to trace every "
                      "launch by node, which slows the graphs down."),
                    "--graphs nodes");
  g_hash_table_unref(shapes->latest);
  g_ptr_array_unref(shapes->named);
  g_free(shapes);
}
