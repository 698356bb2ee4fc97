"""Theory against measurement: the verdicts."""
