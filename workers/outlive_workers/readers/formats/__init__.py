"""One module per family of files. Each only turns bytes or rows into tables."""
