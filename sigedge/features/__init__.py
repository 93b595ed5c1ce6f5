"""From ink to numbers, and the feature case base that caps them."""
