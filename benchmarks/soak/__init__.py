"""`make soak`: every harness at once, under every fault at once, for a bounded time."""
