"""The steps that derive one cohort from another."""
