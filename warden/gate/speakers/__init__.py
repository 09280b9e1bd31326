"""Whose words a prompt holds: the owner's, a guest's, or those that an agent wrote for later."""
