"""The likeliest reading of some files, and the questions that it leaves."""
