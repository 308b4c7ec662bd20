"""What the analyses built on a Cox model share: the study, its estimates and their presentation."""
