"""What happens when the analyst chooses nothing must be right and safe."""
