/* Writes the state lane from linked events in sorted order. */
#pragma once

#include "session/write/linker.h"

typedef struct WplStateBuilder WplStateBuilder;

WplStateBuilder *wpl_state_builder_new(WplOutput *output);
void wpl_state_builder_free(WplStateBuilder *builder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WplStateBuilder, wpl_state_builder_free)

void wpl_state_builder_add(WplStateBuilder *builder, const WplLinkedEvent *linked, uint32_t label_flags);
void wpl_state_builder_finish(WplStateBuilder *builder, int64_t duration);
