"""Keys and encrypted blobs. The only code that sees the master key."""
