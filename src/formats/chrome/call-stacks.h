/* Finds the stack of a moment from the Python frames and operators that a PyTorch trace lists. As in a
 * recording, an operator of the backward pass is a frame whose callers are those of its forward operator, or
 * else those of backward(). It keeps 32 bytes for each frame and operator until the file ends. */
#pragma once

#include "session/writer.h"

typedef struct WplCallStacks WplCallStacks;

WplCallStacks *wpl_call_stacks_new(WplWriter *writer);
void wpl_call_stacks_free(WplCallStacks *stacks);

/* Takes note of Python frames, and of operators that have a stack. */
void wpl_call_stacks_add_event(WplCallStacks *stacks, const WplRecord *event);
/* `sequence` is -1 if it has none. An operator with none may still be of the backward pass, by its name. */
void wpl_call_stacks_add_operator(WplCallStacks *stacks, const WplRecord *event, int64_t sequence,
                                  gboolean is_backward);
/* One end of an arrow from a forward operator to its backward one. Each thread has its own sequence numbers,
 * so only the arrows tell which is meant where several threads run forward. */
void wpl_call_stacks_add_arrow(WplCallStacks *stacks, WplId thread, int64_t time, int64_t id,
                               gboolean is_backward);

gboolean wpl_call_stacks_have_frames(const WplCallStacks *stacks);
/* Call it once all is added. It settles which frames are the user's. */
void wpl_call_stacks_finish(WplCallStacks *stacks);
/* Ask after that, and in the order of time. All the answers take O(n log n) together. */
WplId wpl_call_stacks_at(WplCallStacks *stacks, WplId thread, int64_t time);
