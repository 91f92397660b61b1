<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/dev/warpline/Warpline">
    <file>filter-popover.ui</file>
    <file>find-bar.ui</file>
  </gresource>
</gresources>
