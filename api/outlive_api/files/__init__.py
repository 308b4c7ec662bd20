"""Uploads, and the files that tasks write."""
