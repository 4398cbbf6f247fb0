"""Taxonomies and annotations from tables and mappings, whose cells may name the terms of the other sources."""
