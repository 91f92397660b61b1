/* Finds the functions and lambdas that are defined in the user's own files. */
#pragma once

#include "instrument/tree.h"

typedef struct {
  WplUnit *unit;
  WplFile *file;
  CXCursor cursor;
  const char *name; /* qualified, without parameters: "Image::blur", "main_lambda_0" */
  const WplNode *body;
  unsigned begin, end; /* of the whole definition */
  gboolean is_lambda;
  gboolean is_inline_and_external;
  /* FALSE for device code and for what may run at compile time. */
  gboolean may_be_marked;
  const char *error; /* why libclang did not understand all of it, or NULL */
} WplFunction;

/* `function` and its tree last only for the call. */
typedef void WplFunctionVisitor(const WplFunction *function, gpointer data);
void wpl_unit_each_function(WplUnit *unit, WplFunctionVisitor *visit, gpointer data);

/* Its loops in the order of the source. Not among them: those of its lambdas, `do … while (0)`, and loops
 * that lie wholly in a macro. One like FOR_EACH(x), whose body stands in the file, is. */
GPtrArray *wpl_function_loops(const WplFunction *function);

gboolean wpl_function_is_called_by(const WplFunction *function, const WplNode *node);
unsigned wpl_function_line_at(const WplFunction *function, unsigned offset);
const char *wpl_qualified_name(CXCursor declaration); /* interned */
