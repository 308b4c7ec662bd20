"""One module per learner, all behind the protocol in base.py."""
