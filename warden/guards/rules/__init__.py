"""A guard's `[[rules]]`, judged in this process. docs/rules.md describes the language."""
