"""Saved models and scoring."""
