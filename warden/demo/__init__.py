"""`warden demo`: the real thing, in a throw-away home."""
