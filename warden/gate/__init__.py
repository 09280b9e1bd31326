"""An Event in, a Verdict out. Nothing here knows a harness."""
