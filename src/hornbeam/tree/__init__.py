"""The immutable tree, its schema, its conditions and its file."""
