"""Someone else's sampler against the exact flow: each check is a property over trials."""
