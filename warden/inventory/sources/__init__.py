"""Where each harness finds hooks, and what keeps it from loading them. One module for each."""
