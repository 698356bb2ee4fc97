"""The sampler loop, the exact flow and score errors. Points are columns in the target's own axes."""
