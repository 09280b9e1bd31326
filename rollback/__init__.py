"""Change files safely."""
