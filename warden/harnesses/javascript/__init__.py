"""What the harnesses share whose hooks are a JavaScript plugin: the client, and a plugin of one file."""
