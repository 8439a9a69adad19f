"""What is read from a result: counts, words, maps, comparisons and checks."""
