"""The way in from Python: `entcli.run`, and the decorators that make plugins."""
