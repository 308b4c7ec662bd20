"""Graphs of blocks that compile to ordinary tasks."""
