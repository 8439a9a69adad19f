"""Text to terms: cleaning, non-answers, languages and tokens."""
