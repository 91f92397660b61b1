/* What the graphs of one image consist of, going by their launches that were traced by node. A graph goes by
 * the number that the probe gave it. */
#pragma once

#include "record/decode/image.h"

typedef struct WplGraphShapes WplGraphShapes;

/* `n_named` counts the graphs of all images. */
WplGraphShapes *wpl_graph_shapes_new(WplWriter *writer, guint *n_named);
/* Adds the rows of WPL_TABLE_GRAPH_NODES, and frees the object. */
void wpl_graph_shapes_end(WplGraphShapes *shapes);

/* `nodes` are the WplRecord of one launch, all with times. */
void wpl_graph_shapes_add_sample(WplGraphShapes *shapes, uint16_t number, const GArray *nodes,
                                 gboolean may_be_part);
/* How long the launches by node take, or 0. */
int64_t wpl_graph_shapes_traced_time(WplGraphShapes *shapes, uint16_t number);
guint wpl_graph_shapes_count_nodes(WplGraphShapes *shapes, uint16_t number);
/* Returns the label for the launch. */
WplId wpl_graph_shapes_add_whole(WplGraphShapes *shapes, uint16_t number, WplId device, int64_t duration);

/* A graph for as long as its nodes stay the same. It lasts as long as `shapes`. */
typedef struct WplGraphShape WplGraphShape;
const WplGraphShape *wpl_graph_shapes_latest(WplGraphShapes *shapes, uint16_t number, WplId device);
/* The label of its launches whose times are estimated. */
WplId wpl_graph_shape_estimated_label(const WplGraphShape *shape);
/* How long a launch usually takes. Where there was none of that kind yet, the other kind stands in, or 0. */
double wpl_graph_shape_time(const WplGraphShape *shape, gboolean by_node);
