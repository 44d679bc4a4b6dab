"""The `hornbeam` command: arguments and printing."""
