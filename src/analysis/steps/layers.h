/* In a capture of one pass through a model, only its layers repeat. This tells them from a program's loop. */
#pragma once

#include "analysis/steps/anchors.h"

typedef struct {
  const WplAnchor *anchor;
  const guint *usual; /* by symbol, how often most rounds have it */
  guint n_kernels;    /* of those */
  gboolean waits;
} WplRounds;

/* Whether a round has the work of one: four products or more, and attention once or twice. O(symbols). */
gboolean wpl_is_transformer_layer(const WplSequencePart *stretch, const WplRounds *rounds);
/* For rounds that have products and run no optimizer. O(submissions). */
gboolean wpl_is_layer_of_a_pass(const WplSequencePart *stretch, const WplRounds *rounds);
