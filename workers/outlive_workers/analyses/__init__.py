"""One module per analysis: its Params and its run function."""
