"""The stages of `decompose`, whose docstring says how they fit together."""
