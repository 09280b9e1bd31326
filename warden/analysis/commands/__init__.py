"""The one reading of a tool call: its effect, what it runs, and the files and hosts that it reaches.

`reader.read_shell` and `tools.read_tool` each give a `result.CallEffect`. commands.toml says what each
program does. What is not known to be a read is not one.
"""
