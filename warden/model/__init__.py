"""The words that gates and harnesses share: Event, ToolCall, Verdict and off switches."""
