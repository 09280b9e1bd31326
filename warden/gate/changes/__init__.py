"""Which files a tool call would change, as far as its text shows."""
