"""Proposing, importing and downloading cohorts."""
