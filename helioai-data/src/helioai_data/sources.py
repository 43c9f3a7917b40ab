"""The speasy archives and the synthetic sample, as sources.

Arrays are imported on first use, so that a search does not wait for numpy.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from helioai import ToolError
from helioai.records import Product
from helioai.sources import Source
from helioai.tasks import Task
from helioai_data.downloads import Downloads
from helioai_data.inventory import read_inventory
from helioai_data.sample_products import PRODUCTS

if TYPE_CHECKING:
    from helioai.runtime import Runtime
    from helioai_series import Series

ARCHIVE_TITLES = {"cda": "CDAWeb", "amda": "AMDA", "csa": "CSA", "ssc": "SSCWeb"}


class SpeasySource(Source):
    refetch = "helioai_series.archive:fetch_series"

    def __init__(self, name: str, runtime: Runtime) -> None:
        self.name = name
        self.title = ARCHIVE_TITLES[name]
        self._runtime = runtime

    def products(self, task: Task) -> Iterable[Product]:
        downloads = self._runtime.service(Downloads)
        what = f"the {self.title} inventory"
        with downloads.get(what, task, action="inventory", provider=self.name) as path:
            return read_inventory(path) or []

    def fetch(self, product_id: str, start: str, stop: str, task: Task) -> Series:
        from helioai_series.storage import load_series

        downloads = self._runtime.service(Downloads)
        request = {"action": "fetch", "id": product_id, "start": start, "stop": stop}
        with downloads.get(product_id, task, **request) as path:
            return load_series(path)


class SampleSource(Source):
    name = "sample"
    title = "the synthetic sample"
    remote = False

    def products(self, task: Task) -> Iterable[Product]:
        return PRODUCTS.values()

    def fetch(self, product_id: str, start: str, stop: str, task: Task) -> Series:
        from helioai_data.sample import generate
        from helioai_series.archive import FetchError

        if product_id not in PRODUCTS:
            raise ToolError(
                f"The synthetic sample has no product {product_id!r}; use {', '.join(PRODUCTS)}.",
                reason="unknown_product",
            )
        try:
            return generate(product_id, start, stop)
        except FetchError as error:
            raise ToolError(str(error), reason=error.reason) from None
