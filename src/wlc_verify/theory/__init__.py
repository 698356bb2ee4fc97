"""Constants in, bounds out. Nothing here runs a sampler."""
