"""From numbers to a decision: shortlist, elastic comparison, score."""
