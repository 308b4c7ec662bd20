"""Numerical code on plain arrays."""
