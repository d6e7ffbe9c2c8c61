"""Pictures of shapes, as SVG and through Matplotlib."""
