# Spatial indexes over plain boxes. None of them knows what a shape is.
