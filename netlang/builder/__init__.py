"""Statements, and the one builder that checks them and makes the IR."""
