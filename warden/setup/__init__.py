"""Install and uninstall: each works out its changes first, and carries them out only when told to."""
