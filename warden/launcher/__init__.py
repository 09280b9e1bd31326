"""The wired command, the launcher that it runs, and the client that asks the supervisor."""
