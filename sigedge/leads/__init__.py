"""What only identification can find: one signature under several IDs, and two hands under one."""
