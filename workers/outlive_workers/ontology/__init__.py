"""Functional similarity of genes, enrichment, and the synchronized selection of signatures."""
