"""Finding a Fiji, running its Java in a child process, and installing our scripts in it."""
