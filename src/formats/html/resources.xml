<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/html">
    <file>report.css</file>
  </gresource>
</gresources>
