"""The ``permclust`` command. Each subcommand imports what it needs only once it runs."""

from permclust.cli.app import app, main

__all__ = ["app", "main"]
