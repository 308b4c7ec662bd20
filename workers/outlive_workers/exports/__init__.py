"""Results and cohorts as files to download."""
