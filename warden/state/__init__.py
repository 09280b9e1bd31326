"""What warden keeps about itself: the installation, the pause, and the situation that they make."""
