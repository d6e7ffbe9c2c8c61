"""Small helpers for the Python layers: files, text, images and optional packages."""
