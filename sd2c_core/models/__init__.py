"""What training produces, its files, and the frozen rules of released formats."""
