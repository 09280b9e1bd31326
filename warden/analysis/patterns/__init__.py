"""Whether a call fits a pattern for commands or for paths. Guards' rules and holds are written in them."""
