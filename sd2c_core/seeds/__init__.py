"""What the user said: clusters, seed words, corrections and locks; and where seeds occur."""
