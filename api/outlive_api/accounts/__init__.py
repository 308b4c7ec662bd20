"""Users, their passwords and tokens, and who may register."""
