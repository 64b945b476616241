"""Learns how you keyword photos, and keywords the next ones in your own words."""
