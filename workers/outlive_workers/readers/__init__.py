"""Bytes -> tables -> Cohort. A format's reader only makes tables; the checks and joins come after, once."""
