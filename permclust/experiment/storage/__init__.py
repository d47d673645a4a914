"""Keeps runs in a folder, and tells whether a stored run is still the run that is asked for."""
