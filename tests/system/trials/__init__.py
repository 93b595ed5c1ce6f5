"""Long trials of the appliance, under emulation."""
