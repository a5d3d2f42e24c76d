"""Parts that pages are built from, each with its layout beside its callbacks."""
