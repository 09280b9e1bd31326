"""warden.toml: its keys, and the validated policy that the rest of warden reads."""
