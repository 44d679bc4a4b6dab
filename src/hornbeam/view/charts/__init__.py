"""Each chart, drawn on given Matplotlib axes from figures that are already worked out."""
