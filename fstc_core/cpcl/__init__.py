"""CPCL: prototypes from examples and from class names, trained by contrast in episodes."""
