"""Work in a separate process, found again through files in the workspace."""
