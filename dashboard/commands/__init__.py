"""One module a command. Each adds itself to the command line in `register`."""
