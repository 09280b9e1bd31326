"""What a person asks for: status and heal."""
