"""The path of a hook call: wired command, launcher, client, and the answer."""
