"""One module a command or family of commands. Each imports its work only when it runs."""
