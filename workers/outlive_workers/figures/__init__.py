"""Neutral marks, and their rendering with plotly and matplotlib."""
