"""From a tally to what can be told to a board: tests, sentences, charts and quotes."""
