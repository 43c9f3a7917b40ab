"""Statistics and waves: superposed epochs, spectra and missing data."""
