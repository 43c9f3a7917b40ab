"""Words that make a product a special case of its quantity."""

from collections.abc import Set

from helioai_index.words import wordset

_QUALIFIERS = wordset(
    """parallel perpendicular tensor partial part background halo strahl core beam maximum minimum
    raw uncalibrated uncorrected anisotropy sector sectored telescope anode pitch gyro footpoint
    footprint foot equator equatorial dipole despun spintone exb waveform cross imaginary imag phase
    coherence peak upper lower delta noise previous hot cold pickup nose target subsolar bin table
    width fit outboard inboard secondary separation barycenter dynamic magnetosonic south"""
)


def qualifiers_of(words: Set[str]) -> set[str]:
    return set(words & _QUALIFIERS)
