"""The capture daemon, which owns the camera or scanner, and its client."""
