"""Arrays, distances, neighbour search, statistics and threads. Nothing here knows of Balancer."""
