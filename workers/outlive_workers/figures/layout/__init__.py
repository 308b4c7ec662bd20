"""Turns a figure and its style into a Drawing, so that the renderers decide nothing and always agree."""
