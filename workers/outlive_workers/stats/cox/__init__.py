"""Cox and Fine-Gray regression on plain arrays."""
