"""Folds, the nested cross-validation, metrics and stability."""
