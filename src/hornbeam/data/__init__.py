"""From files and frames to encoded columns."""
