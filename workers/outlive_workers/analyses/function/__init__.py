"""What the analyses of gene function share."""
