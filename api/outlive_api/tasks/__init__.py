"""The queue, its dispatcher, and results."""
