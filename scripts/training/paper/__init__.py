"""Train the filter that tells handwriting from all else on a page."""
