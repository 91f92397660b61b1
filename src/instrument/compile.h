#pragma once

/* Runs a compiler's command with marks in its sources, and returns the exit status. Whatever goes wrong with
 * the marks, the status and the messages are those of the command as it was given. */
int wpl_compile(const char *const *argv);
