"""All reading of human text: words, times, places, negation, status words and stance."""
