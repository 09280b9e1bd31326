"""The user's own guard scripts: published as releases, and run on hook calls. See docs/guards.md."""
