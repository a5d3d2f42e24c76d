"""Who has what: captions, evidence, networks and totems."""
