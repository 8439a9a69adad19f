"""Labelling collections that are larger than memory, or than one machine."""
