"""Live comparisons with R, and seeded simulations."""
