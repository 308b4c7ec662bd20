"""What the analyses of fitted models share: running a study, and its tables and figures."""
