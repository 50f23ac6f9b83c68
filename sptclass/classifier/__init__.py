"""The forests that give each segment its class, and their training."""
