"""Projects, their members, and the access checks on all that they hold."""
