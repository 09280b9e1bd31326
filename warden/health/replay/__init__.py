"""What today's gates and rules would have done in past conversations."""
