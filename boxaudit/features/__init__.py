"""What photos and boxes look like, as vectors: colour, texture, components and the backbone."""
