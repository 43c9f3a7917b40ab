"""Current sheets and boundaries: normals, frames, currents, pressures and models."""
