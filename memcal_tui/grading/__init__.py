"""Grades replies once a review has shown that a plan had changed."""
