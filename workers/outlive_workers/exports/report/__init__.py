"""One report from several results: composed once as blocks, then written as HTML and as Word."""
