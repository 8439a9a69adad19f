"""Files to a Corpus; the demo."""
