"""From a file or a frame to the ink of one signature."""
