"""The HTTP service. It holds no statistics."""
