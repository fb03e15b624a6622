"""From a regression test to variations and grids of its inputs."""
