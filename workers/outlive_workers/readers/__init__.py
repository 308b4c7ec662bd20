"""From uploaded bytes to tables, and from tables to a Cohort."""
