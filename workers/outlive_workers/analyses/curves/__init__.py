"""What the analyses that draw one curve per group have in common."""
