"""An offline appliance that says whose signature is on a piece of paper."""
