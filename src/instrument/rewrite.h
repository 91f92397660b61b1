/* Writes marks into a copy of a file. No line moves: each mark is a macro on a line that is already there. */
#pragma once

#include "instrument/plan.h"

/* A source from the command line begins with warpline-scopes.h and the sites of the whole plan. */
GString *wpl_rewrite(const WplPlan *plan, const WplPlannedFile *file);

/* Whether a mark stands on this line, so that a message about it would show the mark or shifted columns. */
gboolean wpl_rewrite_changes_line(const WplPlannedFile *file, unsigned line);
