"""What a person touches: the command line, the server, its pages and the report."""
