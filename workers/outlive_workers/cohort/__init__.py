"""The Cohort, its stored form and the steps that derive one cohort from another."""
