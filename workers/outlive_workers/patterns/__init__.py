"""Pattern discovery, on plain arrays of samples x genes."""
