"""``python -m permclust`` is the ``permclust`` command."""

from permclust.cli import main

if __name__ == "__main__":
    main()
