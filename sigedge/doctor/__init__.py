"""Whether this device is fit for work, and what to do if it is not."""
