"""One vocabulary of quantities, species and frames, for products, queries and recipes alike.

The longest phrase wins, so "thermal speed" is not a `velocity` and "spectral density" is not a
`density`. Case, plurals, hyphens and underscores do not matter, except that a phrase written
here with a capital must be typed with it.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

__all__ = [
    "FRAMES",
    "QUANTITIES",
    "SPECIES",
    "Mention",
    "find_frames",
    "find_quantities",
    "find_species",
]


@dataclass(frozen=True)
class Mention:
    """A term of the vocabulary, and where a text uses it."""

    name: str
    start: int
    stop: int


_QUANTITIES = {
    "magnetic_field": "magnetic field, mag field, magfield, b field, bfield, imf, b, |b|, bx, by "
    "gse, by gsm, BY, By, bz, br, bt, bn, btot, btotal, bmag, bgse, bgsm, brtn, magnetic "
    "induction, magnetic flux density, field magnitude, field strength, field vector, total "
    "field, field intensity, geomagnetic field, magnetic vector",
    "electric_field": "electric field, e field, efield, |e|, ex, ey, ez, electric field vector, "
    "electric field strength, electric field magnitude, e field vector",
    "velocity": "velocity, speed, vel, bulk flow, flow vector, plasma flow, ion flow, bulkv, v, "
    "|v|, vx, vy, vz, vr, vt, vn, vp, vsw, vgse, drift",
    "thermal_speed": "thermal speed, thermal velocity, thermal spd, thermal vel, vth, v thermal, "
    "v th, vthermal, most probable speed, thermal width",
    "alfven_speed": "alfven speed, alfven velocity, alfvén speed, alfvén velocity, v alfven",
    "sound_speed": "sound speed, speed of sound, magnetosonic speed",
    "spacecraft_velocity": "spacecraft velocity, s c velocity, sc velocity, satellite velocity, "
    "orbital velocity, orbital speed, spacecraft speed, sc vel, velocity of the spacecraft, "
    "velocity of spacecraft, velocity of the satellite, observatory velocity",
    "density": "density, number density, numberdensity, dens, concentration, np, ni, Ne, nsw",
    "temperature": "temperature, temp, tp, te, ti, tpar, tpara, tperp, t par, t para, t perp",
    "pressure": "pressure, pdyn, dynamic pressure, flow pressure, ram pressure",
    "plasma_beta": "plasma beta, beta, β",
    "mach_number": "mach number, mach, mach num",
    "position": "position, location, ephemeris, trajectory, orbit, pos, xyz",
    "distance": "distance, radial distance, heliocentric distance, how far, radial position",
    "altitude": "altitude, height, alt",
    "latitude": "latitude, lat, mlat",
    "longitude": "longitude, lon, mlon",
    "local_time": "local time, mlt",
    "l_shell": "l shell, lshell, l value, l parameter, mcilwain, mcilwain l, lstar, l star",
    "attitude": "attitude, quaternion, pointing, spin axis",
    "flux": "flux, intensity, eflux, energy flux, energy spectrum, energy spectrogram, "
    "energyspectr, differential flux",
    "heat_flux": "heat flux, heatflux, heatq, heat flow",
    "poynting_flux": "poynting flux, poynting vector",
    "count_rate": "count rate, countrate, counting rate, counts, cps",
    "distribution_function": "distribution function, phase space density, vdf, velocity "
    "distribution, velocity distribution function, phase space distribution, skymap, sky map",
    "power_spectrum": "spectral density, power spectral density, power spectrum, spectral power, "
    "spectral power density, wave power, wave spectrum, wave spectrogram, dynamic spectrum, "
    "flux density, radio spectrum, radio spectrogram, frequency spectrum, frequency spectrogram",
    "spacecraft_potential": "spacecraft potential, s c potential, sc potential, sc pot, s c pot, "
    "scpot, satellite potential, floating potential",
    "current_density": "current density",
    "charge_state": "charge state, ionic charge",
    "abundance": "abundance, abundance ratio, density ratio, composition ratio",
    "neutral_wind": "neutral wind, zonal wind, meridional wind, thermospheric wind, line of "
    "sight wind, vertical wind",
    "total_electron_content": "total electron content, tec",
    "irradiance": "irradiance",
    "radiance": "radiance, brightness",
    "dose": "dose, dose rate",
    "dst": "dst, disturbance storm time",
    "sym_h": "sym h, symh",
    "sym_d": "sym d, symd",
    "asy_h": "asy h, asyh, asym h",
    "asy_d": "asy d, asyd, asym d",
    "kp": "kp, planetary k index",
    "ap": "ap index, Ap",
    "ae": "ae, auroral electrojet",
    "al": "al index, AL",
    "au": "au index",
    "polar_cap_index": "polar cap index, pc index, pcn, pcs, pc n index",
    "f107": "f10 7, f107, 10 7 cm, solar radio flux",
    "sunspot_number": "sunspot number, sunspot, ssn",
    # Phrases that only look like a quantity.
    "": "theta bn, θ bn, θbn, flux gate, flux rope, flux tube, "
    + ", ".join(
        f"{word} b"
        for word in (
            *("stereo", "themis", "rbsp", "allen", "probe", "swarm", "elfin", "metop"),
            *("spacecraft", "satellite", "telescope", "sensor", "channel", "span", "side"),
        )
    ),
}

_SPECIES = {
    "proton": "proton, h+, hplus, hydrogen, np, vp, tp, h1",
    "electron": "electron, photoelectron, e-, elec, Ne, te",
    "ion": "ion, ni, ti",
    "alpha": "alpha, alpha particle, he++, he2+, he+2, heplusplus",
    "helium": "helium, He, he+, heplus, he3, he4, 3he, 4he",
    "oxygen": "oxygen, O, o+, oplus, o6, o7",
    "carbon": "carbon",
    "nitrogen": "nitrogen",
    "neon": "neon",
    "magnesium": "magnesium, Mg",
    "silicon": "silicon, Si",
    "sulfur": "sulfur, sulphur",
    "iron": "iron, fe",
    "neutral": "neutral, ena, energetic neutral atom",
    "": "neutral sheet, lyman alpha, ly alpha",
}

_FRAMES = {
    "GSE": "gse, geocentric solar ecliptic, bgse, bgsec, vgse",
    "GSM": "gsm, geocentric solar magnetospheric, bgsm",
    "GEI": "gei, gci, j2000, eci, geocentric equatorial inertial",
    "GEO": "geo, geographic coordinates",
    "SM": "sm, solar magnetic",
    "RTN": "rtn, radial tangential normal, brtn",
    "HCI": "hci, hgi, heliocentric inertial, heliographic inertial",
    "HEE": "hee, heliocentric earth ecliptic",
    "HEEQ": "heeq, heliocentric earth equatorial",
    "MSO": "mso, mars solar orbital, mercury solar orbital",
    "VSO": "vso, venus solar orbital",
    "SC": "spacecraft frame, spacecraft coordinates, sc frame, sc coordinates, s c frame, "
    "s c coordinates",
    "SRF": "srf, spacecraft reference frame",
    "FAC": "fac, field aligned coordinates",
} | {
    name: name.lower()
    for name in (
        *("HAE", "DSL", "SSL", "DBCS", "DMPA", "BCS", "ISR2", "KSO", "KSM", "KSMAG"),
        *("KRTP", "JSO", "JSM", "MSM", "NEC", "CSEQ", "LSE", "SSE"),
    )
}

_WORD = re.compile(r"\|[bveBVE]\||\b[eE]-(?![\w])|\b(?i:he?2?|o)\++2?(?![^\W_])|[^\W_]+")
_IRREGULAR = {"spectra": "spectrum", "indices": "index", "fluxes": "flux"}
# Short enough, or special enough, that a final s is not a plural.
_KEPT = frozenset({"counts", "dens", "hplus", "heplus", "heplusplus", "oplus", "axis"})


def _singular(word: str) -> str:
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    if len(word) < 4 or word in _KEPT or not word.endswith("s"):
        return word
    return word[:-3] + "y" if word.endswith("ies") else word[:-1]


class _Phrases:
    def __init__(self, table: Mapping[str, str]) -> None:
        self._table = table

    @cached_property
    def _by_first_word(self) -> dict[str, list[tuple[list[str], str, str]]]:
        """Each phrase's words, name and exact spelling if it needs one; longest first."""
        phrases: dict[str, list[tuple[list[str], str, str]]] = {}
        for name, listed in self._table.items():
            for phrase in listed.split(", "):
                words = [_singular(word) for word in phrase.lower().split()]
                exact = "" if phrase == phrase.lower() else phrase
                phrases.setdefault(words[0], []).append((words, name, exact))
        for options in phrases.values():
            options.sort(key=lambda option: -len(option[0]))
        return phrases

    def find(self, text: str) -> list[Mention]:
        matches = list(_WORD.finditer(text))
        words = [_singular(match[0].lower()) for match in matches]
        found, free = [], 0
        for at, word in enumerate(words):
            for phrase, name, exact in self._by_first_word.get(word, ()) if at >= free else ():
                if words[at : at + len(phrase)] == phrase and exact in ("", matches[at][0]):
                    free = at + len(phrase)
                    if name and not _is_label(text, matches[at], len(phrase)):
                        found.append(Mention(name, matches[at].start(), matches[free - 1].end()))
                    break
        return found


def _is_label(text: str, word: re.Match[str], length: int) -> bool:
    """A lone letter as in "IVM-B" or "mV/m, V/m", or "By" opening a sentence."""
    if length > 1:
        return False
    before, after = text[: word.start()], text[word.end() :]
    if word[0] == "By":
        return not before.strip() and bool(re.match(r" (?:how|what|which|the)\b", after))
    return word[0] in "bBvV" and (bool(re.search(r"\w-$", before[-2:])) or after[:2] == "/m")


QUANTITIES = tuple(name for name in _QUANTITIES if name)
SPECIES = tuple(name for name in _SPECIES if name)
FRAMES = tuple(_FRAMES)

_quantities, _species, _frames = _Phrases(_QUANTITIES), _Phrases(_SPECIES), _Phrases(_FRAMES)


def find_quantities(text: str) -> list[Mention]:
    """The quantities that a text names, in order."""
    return _quantities.find(text)


def find_species(text: str) -> list[Mention]:
    """The particle species that a text names, in order."""
    return _species.find(text)


def find_frames(text: str) -> list[Mention]:
    """The coordinate frames that a text names, in order."""
    return _frames.find(text)
