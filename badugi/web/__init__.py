"""The study app: a thin JSON layer over the Python API, and the static pages that use it."""
