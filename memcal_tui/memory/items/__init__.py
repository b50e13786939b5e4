"""What every kind of item shares: writing, precedence, folding, links, reviews, decisions."""
