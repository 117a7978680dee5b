"""Plugins for entcli."""

# The version of entcli's plugin contract that they are written for.
ENTCLI_CONTRACT = 1
