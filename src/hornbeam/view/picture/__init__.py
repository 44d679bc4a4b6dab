"""The picture of a tree: what to show, the words on it, one layout, and two ways to draw it."""
