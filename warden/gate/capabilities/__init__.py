"""Capabilities: an agent and a workstream have only their own tools, folders and sub-agents."""
