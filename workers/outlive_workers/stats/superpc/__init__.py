"""Supervised principal components (Bair and Tibshirani 2004) on plain arrays."""
