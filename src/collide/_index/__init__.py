"""Spatial indexes over plain boxes and edges."""
