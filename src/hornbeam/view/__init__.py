"""Text, pictures, charts and the report."""
