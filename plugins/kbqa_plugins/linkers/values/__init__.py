"""The linker of the general parser, which finds names, strings, numbers and dates."""
