"""Body files: one module for each editor, and one `Body` that they share. Maps are in `maps`.

Loading has three steps. `documents` turns bytes into lists and dicts, within limits. A dialect's
`schema` then checks the whole file, a field at a time, so that a bad file is refused at once.
Only when a body is looked up does its dialect build shapes, which cannot fail by then.
"""
