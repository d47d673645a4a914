"""From rows to the weighted points of a search, and from its clusters back to every row."""
