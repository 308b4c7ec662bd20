"""Ontologies, annotations and gene sets: a project's uploads, and those installed for everyone."""
