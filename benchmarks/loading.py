"""Peak memory of importing ten million samples, against the size of the arrays that result.

The peak is the largest resident size of `helioai tool import_file` or its reader, interpreter
included. Exits 1 if it is over three times the times and values. Names on the command line
choose formats.
"""

import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

SAMPLES = 10_000_000
TARGET = 3.0
_BLOCK = 100_000


def samples(width: int) -> tuple[np.ndarray, np.ndarray]:
    """Synthetic, at 128 Hz as in MMS burst data, with a fill value in every thousand."""
    times = np.datetime64("2020-01-01", "ns") + np.arange(SAMPLES) * 7_812_500
    values = np.random.default_rng(0).standard_normal((SAMPLES, width), dtype=np.float32)
    values[::1000] = -1e31
    return times, values


def write_cdf(path: Path, width: int) -> None:
    import pycdfpp

    times, values = samples(width)
    cdf = pycdfpp.CDF()
    cdf.add_variable("Epoch", times, data_type=pycdfpp.DataType.CDF_TIME_TT2000)
    about = {"DEPEND_0": "Epoch", "UNITS": "nT", "FILLVAL": np.float32([-1e31])}
    cdf.add_variable("B", values.squeeze(), attributes=about)
    pycdfpp.save(cdf, str(path))


def write_netcdf(path: Path, width: int) -> None:
    import netCDF4

    with netCDF4.Dataset(path, "w") as dataset:
        dataset.createDimension("time", SAMPLES)
        dataset.createDimension("component", width)
        dataset.createVariable("time", "f8", "time").units = "seconds since 2020-01-01"
        dataset["time"][:] = np.arange(SAMPLES) / 128
        dataset.createVariable("B", "f4", ("time", "component"))[:] = samples(width)[1]


def write_csv(path: Path, width: int) -> None:
    times, values = samples(width)
    tails = [",".join(f"{value:.4g}" for value in row) + "\n" for row in values[:_BLOCK].tolist()]
    with path.open("w") as file:
        file.write("time," + ("Bx,By,Bz" if width == 3 else "B") + "\n")
        for start in range(0, SAMPLES, _BLOCK):
            stamps = np.datetime_as_string(times[start : start + _BLOCK]).tolist()
            file.writelines(f"{stamp},{tail}" for stamp, tail in zip(stamps, tails, strict=True))


WRITERS = {"cdf": write_cdf, "netcdf": write_netcdf, "csv": write_csv}


def measure(path: Path) -> tuple[int, float]:
    """Peak bytes and CPU seconds."""
    arguments = json.dumps({"path": str(path), "variables": ["B"]})
    command = [sys.executable, "-m", "helioai", "tool", "import_file", arguments]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    result = json.loads(process.stdout.read())
    usage = os.wait4(process.pid, 0)[2]
    assert result["datasets"][0]["n_points"] == SAMPLES, result
    return usage.ru_maxrss * (
        1 if sys.platform == "darwin" else 1024
    ), usage.ru_utime + usage.ru_stime


def main(formats: list[str]) -> int:
    worst = 0.0
    print("format  columns  arrays MB  peak MB  ratio  CPU s")
    for name in formats or WRITERS:
        for width in (1, 3):
            with tempfile.TemporaryDirectory() as scratch:
                os.environ["HELIOAI_DATA_DIR"] = scratch
                path = Path(scratch, f"samples.{name}")
                # In a process of its own: a child's peak starts from its parent's.
                writer = multiprocessing.Process(target=WRITERS[name], args=(path, width))
                writer.start()
                writer.join()
                peak, cpu_s = measure(path)
            size = 8 * SAMPLES * (1 + width)
            worst = max(worst, peak / size)
            print(
                f"{name:7} {width:7} {size / 1e6:10.0f} {peak / 1e6:8.0f} "
                f"{peak / size:6.2f} {cpu_s:6.1f}",
                flush=True,
            )
    return int(worst > TARGET)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
