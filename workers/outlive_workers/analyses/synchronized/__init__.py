"""The parts of synchronized selection."""
