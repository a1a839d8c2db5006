"""What a review committee needs over the weeks of a round: what changed, and what it has already settled."""
