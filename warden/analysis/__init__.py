"""What a call or a prompt means. Nothing here decides anything, or knows a harness."""
