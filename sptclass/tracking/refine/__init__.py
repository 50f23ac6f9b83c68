"""Better positions and links than an engine gives, whichever engine it was."""
