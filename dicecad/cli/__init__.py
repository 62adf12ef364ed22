"""The command line: a file for each command. It parses and prints, and the library does the rest."""
