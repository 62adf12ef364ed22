"""Files for the printer, each read back and checked before it takes its name."""
