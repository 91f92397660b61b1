# The probe, its spool and the recorder.
