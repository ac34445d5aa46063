"""Balancer's icons and example tables."""
