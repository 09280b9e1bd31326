"""Holds: "don't push yet" denies that one act, and "don't touch db/" that one path, until the owner asks."""

NAME = "holds"
