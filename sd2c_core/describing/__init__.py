"""Top words, examples, reasons, the map, shares and comparisons."""
