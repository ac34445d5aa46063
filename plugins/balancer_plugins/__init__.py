"""Balancer's built-in methods. They use only what any third-party plugin can."""
