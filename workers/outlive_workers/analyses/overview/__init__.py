"""The parts of a cohort's overview."""
