"""The directory that every harness on the machine shares."""
