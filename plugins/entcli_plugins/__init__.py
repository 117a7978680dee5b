"""The built-in plugins. They use nothing of entcli that a third party may not."""
