"""Holds Balancer's built-in methods and file formats. They use only what any third-party plugin can."""
