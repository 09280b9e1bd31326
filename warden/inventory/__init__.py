"""Other people's hooks: find them, check them, prove them."""
