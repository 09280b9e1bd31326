"""Authority: inquiry is free, and action needs a go-ahead."""
