"""This package holds the controls of the Present page."""
