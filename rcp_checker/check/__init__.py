"""Runs and a curve in, one frozen Result out."""
