/* How warpline-cc tells the library that it preloads into the compiler which files to replace. */
#pragma once

/* "FOLDER WITNESS", then " DEVICE:INODE=N" for each file. FOLDER/N is the file's replacement, and a byte is
 * written to FOLDER/WITNESS to show that one was read. */
#define WPL_OVERLAY_VARIABLE "WARPLINE_OVERLAY"
#define WPL_OVERLAY_KEY_FORMAT " %jx:%jx="
#define WPL_OVERLAY_LIBRARY "libwarpline-overlay.so"
